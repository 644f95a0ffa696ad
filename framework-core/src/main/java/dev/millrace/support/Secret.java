package dev.millrace.support;

import dev.millrace.MillraceException;
import dev.millrace.spi.Option;
import dev.millrace.spi.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;

/**
 * A password or key that a config gives as a value, in a file, or through Hadoop's credential
 * provider.
 */
public final class Secret {
  private final Keys keys;
  private final Option<String> given;
  private final String text;

  /** The three keys by which a config may give one secret. */
  public record Keys(Option<String> value, Option<String> file, Option<String> alias) {
    /** The keys {@code name}, {@code nameFile} and {@code nameAlias}. */
    public static Keys of(String name, String what) {
      return new Keys(
          Option.string(
                  name, "The %s. Take it from the environment, as in ${NAME}.".formatted(what))
              .secret(),
          Option.string(name + "File", "A local file that holds the %s.".formatted(what)),
          Option.string(
              name + "Alias",
              "The name of the %s in Hadoop's credential provider.".formatted(what)));
    }

    public List<Option<String>> all() {
      return List.of(value, file, alias);
    }

    /** The secret, if the config gives it. Nothing is read yet. */
    public Optional<Secret> find(Settings settings) {
      List<Secret> found =
          all().stream()
              .flatMap(key -> settings.find(key).map(text -> new Secret(this, key, text)).stream())
              .toList();
      if (found.size() > 1) {
        settings.refuse(
            found.get(1).given,
            "%s and %s exclude each other. Keep one"
                .formatted(found.get(0).given.name(), found.get(1).given.name()));
      }
      return found.stream().findFirst();
    }
  }

  private Secret(Keys keys, Option<String> given, String text) {
    this.keys = keys;
    this.given = given;
    this.text = text;
  }

  /** Reads it afresh, so that one which has been changed takes effect in the next run. */
  public String reveal(Configuration hadoop) {
    if (given.equals(keys.value())) {
      return text;
    }
    try {
      if (given.equals(keys.file())) {
        return Files.readString(Path.of(text)).replaceAll("\\A\uFEFF|[\\r\\n]+\\z", "");
      }
      char[] stored = hadoop.getPasswordFromCredentialProviders(text);
      if (stored == null) {
        throw new MillraceException(
            "No credential provider has the %s \"%s\". Correct it, or set hadoop.security.credential.provider.path in hadoopConf."
                .formatted(given.name(), text));
      }
      return new String(stored);
    } catch (IOException | InvalidPathException e) {
      throw new MillraceException(
          "Cannot read the %s %s (%s). Correct it."
              .formatted(given.name(), text, Failures.describe(e)),
          e);
    }
  }

  @Override
  public String toString() {
    return "***";
  }
}
