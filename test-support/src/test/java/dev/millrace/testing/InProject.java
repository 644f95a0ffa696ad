package dev.millrace.testing;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A test that has an empty {@link Project}. */
public abstract class InProject {
  public Project project;

  @BeforeEach
  public void createProject(@TempDir Path folder) {
    project = new Project(folder);
  }
}
