package dev.millrace.connectors.hive;

import dev.millrace.testkit.SourceContract;
import java.nio.file.Path;
import java.util.UUID;

class HiveSourceContractTest extends SourceContract {
  private final String table = "c" + UUID.randomUUID().toString().replace("-", "");

  @Override
  protected String settings(Path folder) {
    return "format = hive, table = " + table;
  }

  @Override
  protected void add(Path folder, int id, String name) throws Exception {
    Hive.sql("create table if not exists %s (id int, name string) stored as orc".formatted(table));
    Hive.sql("insert into %s values (%s, '%s')".formatted(table, id, name));
  }

  @Override
  protected boolean isIncremental() {
    return false;
  }

  @Override
  protected String appConfig() {
    return Hive.config();
  }
}
