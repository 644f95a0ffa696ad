package dev.millrace.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A process that a test started, with its output in a file. Closing it kills it. */
public final class ChildProcess implements AutoCloseable {
  public static final Duration TIMEOUT = Duration.ofSeconds(150);

  /** Sends a process's log to a file, where Logback would print all of it. */
  public static final String QUIET =
      "-Dlogback.configurationFile=" + Project.ROOT + "/config/logback-test.xml";

  private final Process process;
  private final Path output;

  public ChildProcess(Project project, Map<String, String> environment, List<String> command) {
    this.output = World.io(() -> Files.createTempFile(project.folder, "process", ".out"));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(project.folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    builder.environment().put("MILLRACE_LOG_DIR", project.folder + "/logs");
    builder.environment().putAll(environment);
    this.process = World.io(builder::start);
  }

  /** Runs the workflow "w" through bin/millrace, with the tests' classes. */
  public static ChildProcess driver(Project project, String javaOptions, String... more) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Project.ROOT + "/bin/millrace",
                "--config",
                ".",
                "--workflow",
                "w",
                "--jars",
                Project.ROOT
                    + "/integration-tests/target/test-classes,"
                    + Project.ROOT
                    + "/test-support/target/test-classes"));
    command.addAll(List.of(more));
    // Spark leaves its scratch folders behind when it is killed.
    String options =
        "-Xmx1g -XX:TieredStopAtLevel=1 -Djava.io.tmpdir=" + project.folder + " " + javaOptions;
    return new ChildProcess(project, Map.of("MILLRACE_JAVA_OPTS", options, "LC_ALL", "C"), command);
  }

  /** Runs a class of the tests. */
  public static ChildProcess java(Project project, Class<?> main, String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                System.getProperty("java.home") + "/bin/java",
                "@" + Project.ROOT + "/config/jvm.options",
                "-Xmx512m",
                QUIET,
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
    command.addAll(List.of(arguments));
    return new ChildProcess(project, Map.of(), command);
  }

  /** Runs Maven, which may have to download, and returns its output. */
  public static String maven(Project project, String... arguments) {
    List<String> command = Stream.concat(Stream.of("mvn", "-B"), Arrays.stream(arguments)).toList();
    try (ChildProcess maven = new ChildProcess(project, Map.of(), command)) {
      return maven.exitsWith(0, Duration.ofMinutes(15));
    }
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  public String output() {
    return World.io(() -> new String(Files.readAllBytes(output), UTF_8));
  }

  /** Waits until the process has printed this. */
  public ChildProcess awaitOutput(String text) {
    return awaitOutput(text, TIMEOUT);
  }

  public ChildProcess awaitOutput(String text, Duration timeout) {
    await()
        .atMost(timeout)
        .pollInterval(Duration.ofMillis(20))
        .until(() -> output().contains(text) || !process.isAlive());
    assertThat(output()).contains(text);
    return this;
  }

  /** Waits for the end, asserts the exit code, and returns the output. */
  public String exitsWith(int code) {
    return exitsWith(code, TIMEOUT);
  }

  private String exitsWith(int code, Duration timeout) {
    assertThat(World.io(() -> process.waitFor(timeout.toSeconds(), TimeUnit.SECONDS)))
        .as("ends, with %s", output())
        .isTrue();
    assertThat(process.exitValue()).as("exit code, with %s", output()).isEqualTo(code);
    return output();
  }

  /** Sends a signal such as STOP, CONT or TERM. */
  public ChildProcess signal(String name) {
    assertThat(
            World.io(
                () ->
                    new ProcessBuilder("bash", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .waitFor()))
        .isZero();
    return this;
  }

  /** As kill -9. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
