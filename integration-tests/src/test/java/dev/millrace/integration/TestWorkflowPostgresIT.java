package dev.millrace.integration;

import dev.millrace.testing.DatabaseServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TestWorkflowPostgresIT extends TestWorkflowTableContract {
  @RegisterExtension static final DatabaseServer SERVER = DatabaseServer.postgres();

  @Override
  public String place() {
    return "format = jdbc, url = \"%s\", user = mill, password = %s, table = %s"
        .formatted(SERVER.url(), DatabaseServer.PASSWORD, target);
  }

  @Override
  public List<String> realRows(String... columns) throws SQLException {
    String texts =
        Arrays.stream(columns)
            .map("coalesce(%s::text, 'null')"::formatted)
            .collect(Collectors.joining(" || '|' || "));
    try (Connection connection =
            DriverManager.getConnection(SERVER.url(), "mill", DatabaseServer.PASSWORD);
        ResultSet result =
            connection.createStatement().executeQuery("select " + texts + " from " + target)) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        rows.add(result.getString(1));
      }
      return rows;
    }
  }

  @Override
  public String nameAfterAnUpsertWithoutIt() {
    return "a";
  }

  @Test
  void columnKeepsItsTypeAndRefusesWhatItCannotHold() throws Exception {
    configure("select id, 1.25 price, array(name) tags from s", "");
    run("1,a,1");
    configure("select id, 1.255 price from s", "");
    refuse("does not hold every decimal(4,3) unchanged", "2,b,1");
    configure("select id * 10000000000 id from s", "");
    refuse("out of range", "2,b,1");
    configure("select bigint(id) id, 2 price from s", "");
    run("2,b,1");

    assertBothHold("id, price, tags", "1|1.25|[\"a\"]", "2|2.00|null");
  }

  @Test
  void upsertIsTheSameAfterEachCrash() throws Exception {
    configure(ALL, "mode = upsert, key = id");
    run("1,a,1");
    run("1,b,1");

    assertExactlyOnce();
    assertBothHold("id, name", "1|b");
  }
}
