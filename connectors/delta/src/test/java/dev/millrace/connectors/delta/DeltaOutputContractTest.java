package dev.millrace.connectors.delta;

import dev.millrace.testkit.OutputContract;
import java.nio.file.Path;
import java.util.List;

class DeltaOutputContractTest extends OutputContract {

  @Override
  protected String settings(Path folder) {
    return "format = delta, path = @/out";
  }

  @Override
  protected List<Integer> publishedIds(Path folder) throws Exception {
    return Deltas.sql(folder.resolve("out"), "select id from @").stream()
        .map(Integer::valueOf)
        .toList();
  }
}
