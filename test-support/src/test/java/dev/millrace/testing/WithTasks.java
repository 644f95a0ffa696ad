package dev.millrace.testing;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A test of workflows that have tasks. */
public abstract class WithTasks extends InProject {
  /** What a shell, SQL or a URL would take for syntax. */
  public static final String ODD = "a b'c\"d;$(touch pwned) `touch pwned` \\ * ? -- \r\n#&{{x}}é";

  /** Runs a workflow of these tasks alone. */
  public Project.Outcome tasks(String list, String... arguments) {
    return project.workflow("before = [\n" + list + "\n]").command("run", arguments);
  }

  /** A task that runs a script in the project's folder. */
  public static String shell(String script, String more) {
    return "{ task = command, cwd = @/., shell = \"\"\"%s \"\"\", %s }\n".formatted(script, more);
  }

  public String read(String file) {
    return World.io(() -> Files.readString(project.folder.resolve(file)));
  }

  /** All that the state's folder holds. */
  public String state() throws IOException {
    try (Stream<Path> all = Files.walk(project.folder.resolve(".millrace"))) {
      return all.filter(Files::isRegularFile)
          .map(file -> World.io(() -> Files.readString(file)))
          .collect(joining());
    }
  }
}
