package dev.millrace.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.InvalidConfigException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EnvironmentTest {
  @TempDir Path folder;

  @Test
  void argumentWinsOverVariableOverFileOverDefault() throws IOException {
    Path file = folder.resolve("environment");
    Map<String, String> variables = Map.of("MILLRACE_ENV", "Qa");
    assertThat(Environment.choose(null, Map.of(), file))
        .isEqualTo(new Environment("local", "the default"));

    Files.writeString(file, " PROD\r\n");

    assertThat(Environment.choose(null, Map.of(), file))
        .isEqualTo(new Environment("prod", file.toString()));
    assertThat(Environment.choose(null, variables, file))
        .isEqualTo(new Environment("qa", "MILLRACE_ENV"));
    assertThat(Environment.choose("DEV", variables, file))
        .isEqualTo(new Environment("dev", "--env"));
  }

  @Test
  void emptyFileIsAnErrorAndNotTheLocalEnvironment() throws IOException {
    Path file = Files.writeString(folder.resolve("environment"), "\n");

    assertThatThrownBy(() -> Environment.choose(null, Map.of(), file))
        .isInstanceOf(InvalidConfigException.class)
        .hasMessageContaining(file.toString());
  }
}
