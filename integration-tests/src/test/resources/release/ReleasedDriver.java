import dev.millrace.testkit.CrashingRun;
import java.nio.file.Path;

/** Is compiled against the last release. It runs the workflow "w", and crashes at a given point. */
public final class ReleasedDriver {
  private ReleasedDriver() {}

  public static void main(String[] args) {
    System.exit(
        CrashingRun.crashesAt(Path.of("").toAbsolutePath(), Integer.parseInt(args[0])) ? 9 : 0);
  }
}
