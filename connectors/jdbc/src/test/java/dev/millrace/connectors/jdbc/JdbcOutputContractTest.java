package dev.millrace.connectors.jdbc;

import dev.millrace.testing.Project;
import dev.millrace.testkit.OutputContract;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.UUID;

class JdbcOutputContractTest extends OutputContract {
  private final String url = "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1";

  @Override
  protected String settings(Path folder) {
    return "format = jdbc, url = \"%s\", table = people".formatted(url);
  }

  @Override
  protected List<Integer> publishedIds(Path folder) throws Exception {
    return Project.text(Project.spark().read().jdbc(url, "people", new Properties()).select("id"))
        .stream()
        .map(Integer::valueOf)
        .toList();
  }
}
