package dev.millrace.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MariaDbSourceIT extends JdbcSourceContract {
  @RegisterExtension static final DatabaseServer SERVER = DatabaseServer.mariaDb();

  @Override
  String url() {
    return SERVER.url();
  }

  @Override
  String localTime() {
    return "datetime(6)";
  }

  @Override
  String anyNumber() {
    return "decimal(65,30)";
  }

  @Test
  void unsignedNumbersAndInstantsAreKeptAndZeroDatesAndLargeBooleansRejected() throws SQLException {
    execute(
        "create table @ (big bigint unsigned, mid int unsigned, seen timestamp null, born date,"
            + " flag boolean, y year)");
    execute(
        "insert into @ values (18446744073709551615, 4294967295, from_unixtime(86400),"
            + " '2024-01-31', 1, 2024), (0, 0, null, '0000-00-00', 2, null)");

    read("table = " + table, "").succeeded();

    assertThat(project.rows())
        .containsExactly(
            "18446744073709551615|4294967295|1970-01-02 00:00:00|2024-01-31|true|2024");
    assertThat(project.reasons()).containsExactly("null:null born type, flag type");
    read("table = %s, schema = \"BORN date\"".formatted(table), "mode = replace").succeeded();
    assertThat(project.rejects())
        .anyMatch(reject -> reject.at("/values/BORN").asText().equals("0000-00-00"));
  }
}
