package dev.millrace.examples;

import static java.util.stream.Collectors.joining;

import dev.millrace.testing.World;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A test of workflows that have tasks. */
abstract class WithTasks extends InProject {
  /** What a shell, SQL or a URL would take for syntax. */
  static final String ODD = "a b'c\"d;$(touch pwned) `touch pwned` \\ * ? -- \r\n#&{{x}}é";

  /** Runs a workflow of these tasks alone. */
  Project.Outcome tasks(String list, String... arguments) {
    return project.workflow("before = [\n" + list + "\n]").command("run", arguments);
  }

  /** A task that runs a script in the project's folder. */
  static String shell(String script, String more) {
    return "{ task = command, cwd = @/., shell = \"\"\"%s \"\"\", %s }\n".formatted(script, more);
  }

  String read(String file) {
    return World.io(() -> Files.readString(project.folder.resolve(file)));
  }

  /** All that the state's folder holds. */
  String state() throws IOException {
    try (Stream<Path> all = Files.walk(project.folder.resolve(".millrace"))) {
      return all.filter(Files::isRegularFile)
          .map(file -> World.io(() -> Files.readString(file)))
          .collect(joining());
    }
  }
}
