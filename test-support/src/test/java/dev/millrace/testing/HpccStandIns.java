package dev.millrace.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;

/** Scripts that take the place of HPCC's client tools. */
public final class HpccStandIns {
  private HpccStandIns() {}

  /** Writes a stand-in, which copies its arguments and the files of its folder into "seen". */
  public static Path standIn(Project project, String name, String then) {
    project.write(
        "bin/" + name,
        "#!/bin/sh\nmkdir -p '%1$s'; printf '%%s\\n' \"$@\" > '%1$s/%2$s'; cp ./* '%1$s'\n%3$s\n"
            .formatted(project.folder.resolve("seen"), name, then));
    Path program = project.folder.resolve("bin/" + name);
    assertThat(program.toFile().setExecutable(true)).isTrue();
    return program;
  }
}
