package dev.millrace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.internal.cli.Cli;
import dev.millrace.internal.cli.Terminal;
import java.io.PrintWriter;

/** The main class, for {@code bin/millrace} and for {@code spark-submit}. */
public final class ApplicationManager {
  private ApplicationManager() {}

  /** Exits with 0 when done, 1 if a run failed, 2 for bad usage or config, 3 if a wait ran out. */
  @SuppressWarnings("SystemConsoleNull") // It is null without a terminal on Java 17, 21 and 25.
  public static void main(String[] args) {
    Terminal terminal =
        new Terminal(
            new PrintWriter(System.out, true, UTF_8),
            new PrintWriter(System.err, true, UTF_8),
            System.console() != null);
    int code = Cli.execute(args, terminal);
    // In cluster mode YARN takes any call of exit for a failure.
    if (code != 0 || !"cluster".equals(System.getProperty("spark.submit.deployMode"))) {
      System.exit(code);
    }
  }
}
