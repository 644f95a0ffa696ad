package dev.millrace.integration;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.millrace.spi.output.OutputFormat;
import dev.millrace.testing.Project;
import dev.millrace.testing.World;
import dev.millrace.testkit.OutputContract;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** The plug-in output of the manual keeps the contract of every output. */
class ManualOutputPluginTest extends OutputContract {
  private static final String CLASS = "RunFiles";

  private static URLClassLoader plugin;

  private final ClassLoader before = Thread.currentThread().getContextClassLoader();

  @BeforeAll
  static void compile(@TempDir Path classes) throws IOException {
    Project project =
        new Project(classes).write("META-INF/services/" + OutputFormat.class.getName(), CLASS);
    Samples.in("java").stream()
        .filter(it -> it.className().equals(CLASS))
        .findFirst()
        .orElseThrow()
        .compileIn(project);
    plugin =
        new URLClassLoader(
            new URL[] {classes.toUri().toURL()}, OutputFormat.class.getClassLoader());
  }

  @BeforeEach
  void addPlugin() {
    Project.spark();
    Thread.currentThread().setContextClassLoader(plugin);
  }

  @AfterEach
  void removePlugin() {
    Thread.currentThread().setContextClassLoader(before);
  }

  @Override
  protected String settings(Path folder) {
    return "format = runFiles, folder = @/out";
  }

  @Override
  protected List<Integer> publishedIds(Path folder) {
    return new Project(folder)
        .lines("out").stream()
            .map(line -> World.io(() -> new ObjectMapper().readTree(line)).get("id").asInt())
            .toList();
  }
}
