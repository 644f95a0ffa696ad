package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.testing.InProject;
import dev.millrace.testing.Project;
import dev.millrace.testing.World;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.stream.Stream;

/** A test of a workflow that copies ids from the folder "in" to one kind of target. */
abstract class WithTarget extends InProject {
  /** Writes w.conf, with further settings for the source and the output. */
  Project configure(TargetKind kind, String source, String output) {
    return project.workflow(
        """
        sources.s { format = csv, path = @/in, schema = "id int"
          %s
        }
        outputs.o { from = s, %s
          %s
        }
        """
            .formatted(source, kind.settings(project), output));
  }

  /** Delivers a file with one id. */
  Project deliver(int id) {
    return project.write("in/" + id + ".csv", "id\n" + id);
  }

  /** Runs a command on a workflow other than "w". */
  Project.Outcome as(String workflow, String command) {
    return Project.cli(
        Stream.concat(
                Arrays.stream(command.split(" ")),
                Stream.of("--config", project.folder.toString(), "--workflow", workflow))
            .toArray(String[]::new));
  }

  void renameFile(String from, String to) {
    World.io(
        () ->
            Files.move(
                project.folder.resolve(from + ".conf"), project.folder.resolve(to + ".conf")));
  }

  /** Leaves the state with nothing about the outputs, as one of format version 1 has. */
  void forgetOutputs() throws IOException {
    File record = project.folder.resolve(".millrace/local/w/state.json").toFile();
    ObjectNode state = new ObjectMapper().readValue(record, ObjectNode.class);
    assertThat(state.remove("outputs")).isNotNull();
    new ObjectMapper().writeValue(record, state);
  }
}
