package dev.millrace.support.classes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.typesafe.config.ConfigValue;
import dev.millrace.spi.ConfigValues;
import dev.millrace.support.text.FailureMessages;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.file.PathUtils;
import org.apache.commons.lang3.StringUtils;

/**
 * Java that a config holds: some imports, and the body of one method. It is compiled when the
 * config is loaded.
 */
public final class InlineJavaCompiler {
  private static final Pattern IMPORT =
      Pattern.compile("(?m)^\\s*import\\s+(static\\s+)?[\\w.]+(\\.\\*)?\\s*;");
  private static final Pattern LINE_BREAK = Pattern.compile("\\R");
  private static final String PACKAGE = "millrace.inline";
  private static final String IMPORTS =
      "import java.util.*; import java.time.*; import java.math.*; import java.nio.file.*; import"
          + " dev.millrace.*; import org.apache.spark.sql.*; import org.apache.spark.sql.types.*;"
          + " import org.apache.spark.api.java.function.*; import static"
          + " org.apache.spark.sql.functions.*;";

  private InlineJavaCompiler() {}

  /**
   * Compiles the code as a class whose lines have the config's numbers.
   *
   * @param method the method's signature, its opening brace, and what precedes the code; on one
   *     line
   * @param closing what follows the code in the method
   * @throws IllegalArgumentException with each error and its line
   */
  public static <T> Class<? extends T> compile(
      ConfigValue value, Class<T> kind, String method, String closing) {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    if (compiler == null) {
      throw new IllegalArgumentException(
          "this Java has no compiler. Run Millrace on a JDK, or use a class");
    }
    String code = ConfigValues.text(value);
    String file =
        FilenameUtils.getName(
            requireNonNullElse(
                value.origin().filename(), requireNonNullElse(value.origin().resource(), "code")));
    String imports =
        IMPORT.matcher(code).results().map(it -> it.group().strip()).collect(joining(" "));
    // HOCON gives the line on which a text ends.
    String body =
        "\n"
                .repeat(
                    Math.max(
                        0, value.origin().lineNumber() - 1 - StringUtils.countMatches(code, '\n')))
            + IMPORT
                .matcher(code)
                .replaceAll(
                    it -> "\n".repeat((int) LINE_BREAK.matcher(it.group()).results().count()));
    String name = "Code" + DigestUtils.sha256Hex(method + imports + body).substring(0, 12);
    String source =
        "package %s; %s %s public final class %s implements %s { public %s %s\n%s } }"
            .formatted(
                PACKAGE, IMPORTS, imports, name, kind.getCanonicalName(), method, body, closing);
    try {
      return load(build(compiler, file, source), PACKAGE + "." + name).asSubclass(kind);
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalArgumentException(
          "it cannot be compiled (%s). Check java.io.tmpdir".formatted(FailureMessages.describe(e)),
          e);
    }
  }

  /** The jar that executors need for a class's lambdas, if the class is inline code. */
  public static Optional<String> jarOf(Class<?> type) {
    return type.getPackageName().equals(PACKAGE)
        ? Optional.of(type.getProtectionDomain().getCodeSource().getLocation().toString())
        : Optional.empty();
  }

  private static Path build(JavaCompiler compiler, String file, String source) throws IOException {
    Path classes = Files.createTempDirectory("millrace-code");
    DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
    try (StandardJavaFileManager files =
        compiler.getStandardFileManager(found, Locale.ROOT, UTF_8)) {
      List<String> options =
          List.of(
              "-d",
              classes.toString(),
              "-cp",
              classpath(),
              "-proc:none",
              "-implicit:none",
              "-nowarn");
      if (!compiler
          .getTask(
              Writer.nullWriter(), files, found, options, null, List.of(new Text(file, source)))
          .call()) {
        throw new IllegalArgumentException(
            found.getDiagnostics().stream()
                .filter(it -> it.getKind() == Diagnostic.Kind.ERROR)
                .limit(5)
                .map(
                    it ->
                        "%s:%s: %s"
                            .formatted(
                                file,
                                it.getLineNumber(),
                                StringUtils.normalizeSpace(
                                    it.getMessage(Locale.ROOT)
                                        .replaceAll("(?s)\\s+location:.*|\\s+symbol(?=:)", ""))))
                .collect(joining("\n  ", "it does not compile. Correct it:\n  ", "")));
      }
      return pack(classes);
    } finally {
      PathUtils.deleteDirectory(classes);
    }
  }

  private static Path pack(Path classes) throws IOException {
    Path jar = Files.createTempFile("millrace-code", ".jar");
    jar.toFile().deleteOnExit();
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
        Stream<Path> all = Files.walk(classes)) {
      for (Path file : all.filter(Files::isRegularFile).toList()) {
        out.putNextEntry(new JarEntry(classes.relativize(file).toString()));
        Files.copy(file, out);
      }
    }
    return jar;
  }

  private static Class<?> load(Path jar, String name) throws IOException, ClassNotFoundException {
    return new URLClassLoader(
            new URL[] {jar.toUri().toURL()}, Thread.currentThread().getContextClassLoader())
        .loadClass(name);
  }

  private static String classpath() {
    List<String> entries = new ArrayList<>(List.of(System.getProperty("java.class.path")));
    for (ClassLoader loader = Thread.currentThread().getContextClassLoader();
        loader != null;
        loader = loader.getParent()) {
      if (loader instanceof URLClassLoader jars) {
        Arrays.stream(jars.getURLs())
            .map(FileUtils::toFile)
            .filter(Objects::nonNull)
            .forEach(jar -> entries.add(jar.toString()));
      }
    }
    return String.join(File.pathSeparator, entries);
  }

  /** Has the config's name, which stack traces then show. */
  private static final class Text extends SimpleJavaFileObject {
    private final String source;

    Text(String file, String source) {
      super(new File("/" + file).toURI(), Kind.SOURCE);
      this.source = source;
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
      return source;
    }

    @Override
    public boolean isNameCompatible(String simpleName, Kind kind) {
      return !simpleName.equals("module-info") && !simpleName.equals("package-info");
    }
  }
}
