package dev.millrace.integration;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.millrace.testing.ChildProcess;
import dev.millrace.testing.Project;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** The last release, compiled from the history of this repository. */
final class LastRelease {
  private static final String COMMIT = "ed639cc";

  private static Path classes;

  private LastRelease() {}

  /**
   * Its classes and services, without the Excel reader, whose library today's build does not have.
   */
  static synchronized Path classes() throws IOException {
    if (classes == null) {
      assumeFalse(
          Files.exists(Project.ROOT.resolve(".git/shallow")),
          "a shallow clone has no earlier release");
      classes =
          compile(
              new Project(
                  Files.createTempDirectory(Path.of("target").toAbsolutePath(), "release")));
    }
    return classes;
  }

  /** Spark and the other libraries of these tests. */
  static List<String> libraries() {
    return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
        .filter(
            entry ->
                entry.endsWith(".jar")
                    && !entry.startsWith(Project.ROOT + "/")
                    && !entry.contains("/dev/millrace/"))
        .toList();
  }

  private static Path compile(Project sources) throws IOException {
    String script =
        """
        set -eo pipefail
        git -C "$1" archive "$2" | tar x
        mkdir -p classes/META-INF/services
        for file in framework-*/src/main/resources/META-INF/services/*; do
          sed /excel/d "$file" >>"classes/META-INF/services/${file##*/}"
        done
        cp -r framework-core/src/main/resources/dev classes
        find framework-*/src/main/java -name '*.java' ! -path '*/excel/*' >files
        "$3/bin/javac" -nowarn -proc:none -J-XX:TieredStopAtLevel=1 -d classes @files "$4" examples/src/test/java/dev/millrace/testkit/CrashingRun.java
        """;
    try (ChildProcess build =
        new ChildProcess(
            sources,
            Map.of("CLASSPATH", String.join(File.pathSeparator, libraries())),
            List.of(
                "bash",
                "-c",
                script,
                "build",
                Project.ROOT.toString(),
                COMMIT,
                System.getProperty("java.home"),
                Project.ROOT
                    + "/integration-tests/src/test/resources/release/ReleasedDriver.java"))) {
      build.exitsWith(0);
    }
    return sources.folder.resolve("classes");
  }
}
