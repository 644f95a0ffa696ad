package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.spi.output.CommitMarker;
import dev.millrace.testing.DatabaseServer;
import dev.millrace.testing.DirectOutput;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PostgresMarksIT extends JdbcMarksContract {
  @RegisterExtension static final DatabaseServer SERVER = DatabaseServer.postgres();

  @Override
  public String url() {
    return SERVER.url();
  }

  @Test
  void tableThatWasCreatedAgainByHandHasNoMark() throws SQLException {
    DirectOutput output = output("w", "").publish(1, "select 1 id");

    execute("drop table @; create table @ (id int)");

    assertThat(output.surviving()).isZero();
    assertThat(output.publish(2, "select 2 id").surviving()).isEqualTo(2);
  }

  @Test
  void tableThatWasRestoredWithoutItsMarksHasRowsOfUnknownRuns() throws SQLException {
    DirectOutput output = output("w", "").publish(1, "select 1 id");

    restore("@");

    assertThat(output.surviving()).isEqualTo(CommitMarker.UNKNOWN_SEQUENCE);
    assertThat(output("renamed", "").takeMarkOf("w").surviving())
        .isEqualTo(CommitMarker.UNKNOWN_SEQUENCE);
    assertThat(output.publish(2, "select 2 id").surviving()).isEqualTo(2);
  }

  @Test
  void restoreOfTheTableWithItsMarksIsNoLoss() throws SQLException {
    DirectOutput output = output("w", "").publish(1, "select 1 id");

    restore("@");
    restore("millrace_marks");

    assertThat(output.surviving()).isEqualTo(1);
  }

  @Test
  void backfillWritesIntoARestoredTableOnlyOnceItIsEmpty() throws SQLException {
    project.workflow(
        "sources.s { format = csv, path = @/in }\noutputs.o { from = s, format = jdbc, url = \"%s\", user = mill, password = %s, table = %s }"
            .formatted(url(), DatabaseServer.PASSWORD, table));
    project.write("in/a.csv", "id\n1").run().succeeded();
    project.write("in/b.csv", "id\n2").run().succeeded();
    restore("@");
    execute("delete from @ where id = '2'");

    assertThat(project.command("plan").failedWith(1))
        .contains("was replaced by a copy", "delete its rows");
    assertThat(project.command("backfill --missing o --yes").failedWith(1))
        .contains("was replaced by a copy");

    execute("delete from @");
    project.command("backfill --missing o --yes").succeeded();
    project.write("in/c.csv", "id\n3").run().succeeded();
    assertThat(query("select id from @")).containsExactlyInAnyOrder("1", "2", "3");
  }

  /** Puts a new table with the same rows in its place, as restoring a dump does. */
  private void restore(String name) throws SQLException {
    execute(
        """
        alter table %1$s rename to dumped; create table %1$s (like dumped including all);
        insert into %1$s select * from dumped; drop table dumped
        """
            .formatted(name));
  }
}
