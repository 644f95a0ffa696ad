package dev.millrace.connectors.hive;

import dev.millrace.testkit.OutputContract;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

class HiveOutputContractTest extends OutputContract {
  private final String table = "c" + UUID.randomUUID().toString().replace("-", "");

  @Override
  protected String settings(Path folder) {
    return "format = hive, partitionBy = name, table = " + table;
  }

  @Override
  protected List<Integer> publishedIds(Path folder) throws Exception {
    return Hive.sql("select id from " + table).stream().map(Integer::valueOf).toList();
  }

  @Override
  protected String appConfig() {
    return Hive.config();
  }
}
