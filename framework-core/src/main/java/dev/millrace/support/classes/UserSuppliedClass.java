package dev.millrace.support.classes;

import dev.millrace.spi.Option;
import dev.millrace.support.text.FailureMessages;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Optional;

/**
 * A class that a config names: a Java class or a Scala object. Finding it runs none of its code.
 *
 * @param <T> the interface that it implements
 */
public record UserSuppliedClass<T>(String name, Class<? extends T> type) {
  private static final String SCALA_INSTANCE = "MODULE$";

  /** The class is not on the classpath, which matters only to a command that calls it. */
  public static final class Missing extends IllegalArgumentException {
    Missing(String message) {
      super(message);
    }
  }

  /** The class does not implement the interface. */
  public static final class OfAnotherKind extends IllegalArgumentException {
    OfAnotherKind(String message) {
      super(message);
    }
  }

  /** A key that names such a class. */
  public static <T> Option<UserSuppliedClass<T>> option(String key, Class<T> kind, String help) {
    return Option.string(key, help).map(name -> find(name, kind));
  }

  /** Throws IllegalArgumentException if there is no such class, or it cannot be created. */
  public static <T> UserSuppliedClass<T> find(String name, Class<T> kind) {
    Class<?> found =
        load(name + "$")
            .filter(kind::isAssignableFrom)
            .or(() -> load(name))
            .or(() -> load(name.replaceAll("\\.(\\w+)$", "\\$$1")))
            .orElseThrow(
                () ->
                    new Missing(
                        "the class %s is not on the classpath. Check its name and package, and give its jar with --jars"
                            .formatted(name)));
    if (!kind.isAssignableFrom(found)) {
      throw new OfAnotherKind(name + " must implement " + kind.getName());
    }
    boolean creatable =
        Modifier.isPublic(found.getModifiers())
            && !Modifier.isAbstract(found.getModifiers())
            && Arrays.stream(found.getConstructors()).anyMatch(c -> c.getParameterCount() == 0);
    if (!creatable && !isScalaObject(found)) {
      throw new IllegalArgumentException(
          name + " must be a public class with a public constructor that takes no arguments");
    }
    return new UserSuppliedClass<>(name, found.asSubclass(kind));
  }

  /** Runs the constructor, or fetches the Scala object. */
  public T create() throws ReflectiveOperationException {
    return isScalaObject(type)
        ? type.cast(type.getField(SCALA_INSTANCE).get(null))
        : type.getConstructor().newInstance();
  }

  /** Where in this class a failure came from, as in " at Enrich.java:31"; or nothing. */
  public String placeOf(Throwable failure) {
    return FailureMessages.placeIn(type, failure);
  }

  private static boolean isScalaObject(Class<?> type) {
    return Arrays.stream(type.getFields())
        .anyMatch(field -> field.getName().equals(SCALA_INSTANCE));
  }

  private static Optional<Class<?>> load(String name) {
    try {
      return Optional.of(
          Class.forName(name, false, Thread.currentThread().getContextClassLoader()));
    } catch (ClassNotFoundException e) {
      return Optional.empty();
    } catch (LinkageError e) {
      throw new IllegalArgumentException(
          "%s cannot be loaded (%s). Build it for Java 17, and give all of its jars with --jars"
              .formatted(name, FailureMessages.describe(e)),
          e);
    }
  }
}
