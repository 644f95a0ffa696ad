package dev.millrace.integration;

import dev.millrace.connectors.delta.Deltas;
import dev.millrace.testkit.OutputContract;
import java.nio.file.Path;
import java.util.List;

class DeltaUpsertContractIT extends OutputContract {

  @Override
  protected String settings(Path folder) {
    return "format = delta, path = @/out, mode = upsert, key = id";
  }

  @Override
  protected List<Integer> publishedIds(Path folder) throws Exception {
    return Deltas.sql(folder.resolve("out"), "select id from @").stream()
        .map(Integer::valueOf)
        .toList();
  }
}
