package dev.millrace.integration;

import dev.millrace.connectors.delta.Deltas;
import dev.millrace.testkit.SourceContract;
import java.nio.file.Files;
import java.nio.file.Path;

class DeltaSourceContractIT extends SourceContract {

  @Override
  protected String settings(Path folder) {
    return "format = delta, path = @/in";
  }

  @Override
  protected void add(Path folder, int id, String name) throws Exception {
    Path table = folder.resolve("in");
    Deltas.sql(
        table,
        (Files.exists(table) ? "insert into @" : "create table @ using delta as")
            + " select %s id, '%s' name".formatted(id, name));
  }

  @Override
  protected boolean isIncremental() {
    return false;
  }
}
