package dev.millrace.writers;

import dev.millrace.testing.Project;
import dev.millrace.testkit.OutputContract;
import java.nio.file.Path;
import java.util.List;

class FileOutputContractTest extends OutputContract {

  @Override
  protected String settings(Path folder) {
    return "format = parquet, path = @/out, partitionBy = name";
  }

  @Override
  protected List<Integer> publishedIds(Path folder) throws Exception {
    return Project.text(new Project(folder).parquet("out").select("id")).stream()
        .map(Integer::valueOf)
        .toList();
  }
}
