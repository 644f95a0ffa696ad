package dev.millrace.writers;

import dev.millrace.testing.Project;
import dev.millrace.testkit.SourceContract;
import java.nio.file.Path;

class FileSourceContractTest extends SourceContract {

  @Override
  protected String settings(Path folder) {
    return "format = csv, path = @/in, schema = \"id int, name string\"";
  }

  @Override
  protected void add(Path folder, int id, String name) throws Exception {
    new Project(folder).write("in/" + id + ".csv", "id,name\n" + id + "," + name);
  }
}
