package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.DatabaseServer;
import dev.millrace.testing.JdbcSourceContract;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MariaDbSourceIT extends JdbcSourceContract {
  @RegisterExtension static final DatabaseServer SERVER = DatabaseServer.mariaDb();

  @Override
  public String url() {
    return SERVER.url();
  }

  @Override
  public String localTime() {
    return "datetime(6)";
  }

  @Override
  public String trueAsRead() {
    return "1";
  }

  @Override
  public String anyNumber() {
    return "decimal(65,30)";
  }

  @Test
  void unsignedNumbersAndInstantsAreKeptAndZeroDatesRejected() throws SQLException {
    execute(
        "create table @ (big bigint unsigned, mid int unsigned, seen timestamp null, born date,"
            + " flag boolean, y year)");
    execute(
        "insert into @ values (18446744073709551615, 4294967295, from_unixtime(86400),"
            + " '2024-01-31', 1, 2024), (0, 0, null, '0000-00-00', 2, null)");

    read("table = " + table, "").succeeded();

    assertThat(project.rows())
        .containsExactly("18446744073709551615|4294967295|1970-01-02 00:00:00|2024-01-31|1|2024");
    assertThat(project.reasons()).containsExactly("null:null born type");
    read("table = %s, schema = \"BORN date\"".formatted(table), "mode = replace").succeeded();
    assertThat(project.rejects())
        .anyMatch(reject -> reject.at("/values/BORN").asText().equals("0000-00-00"));
  }

  @Test
  void floatsSmallNumbersAndYearsArriveAsTheyAreStored() throws SQLException {
    execute("create table @ (f float, text float, status tinyint(1), y year, b bit(1))");
    execute("insert into @ values (1234567, 1234567, 2, 2024, 1), (51.507351, 0.5, -1, 1901, 0)");

    read("table = " + table, "mode = replace").succeeded();
    assertThat(project.rows())
        .containsExactly("1234567.0|1234567.0|2|2024|true", "51.50735|0.5|-1|1901|false");

    read("table = %s, schema = \"text string, y int\"".formatted(table), "mode = replace")
        .succeeded();
    assertThat(project.rows()).containsExactly("1234567|2024", "0.5|1901");
  }

  @Test
  void columnThatEarlierRunsDeliveredAsABooleanStaysOne() throws SQLException {
    execute("create table @ (paid tinyint(1))");
    execute("insert into @ values (1), (2)");
    read("table = %s, schema = \"paid boolean\"".formatted(table), "").succeeded();

    read("table = " + table, "").succeeded();

    assertThat(project.rows()).containsExactly("true", "true");
    assertThat(project.reasons()).containsExactly("null:null paid type", "null:null paid type");
  }
}
