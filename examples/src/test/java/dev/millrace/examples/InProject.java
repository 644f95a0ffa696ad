package dev.millrace.examples;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A test that has an empty {@link Project}. */
abstract class InProject {
  Project project;

  @BeforeEach
  void createProject(@TempDir Path folder) {
    project = new Project(folder);
  }
}
