package dev.millrace.connectors.jdbc;

import dev.millrace.testkit.SourceContract;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.UUID;

class JdbcSourceContractTest extends SourceContract {
  private final String url = "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1";

  @Override
  protected String settings(Path folder) {
    return "format = jdbc, url = \"%s\", table = people, incrementalColumn = id, lag = 0"
        .formatted(url);
  }

  @Override
  protected void add(Path folder, int id, String name) throws Exception {
    try (Connection database = DriverManager.getConnection(url);
        Statement statement = database.createStatement()) {
      statement.execute("create table if not exists people (\"id\" int, \"name\" varchar(9))");
      statement.execute("insert into people values (%s, '%s')".formatted(id, name));
    }
  }
}
