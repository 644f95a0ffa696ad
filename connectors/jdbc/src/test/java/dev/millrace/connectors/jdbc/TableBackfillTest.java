package dev.millrace.connectors.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.DatabaseServer;
import dev.millrace.testing.InDatabase;
import dev.millrace.testing.Project;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class TableBackfillTest extends InDatabase {
  @Override
  public String url() {
    return "jdbc:h2:mem:" + table + ";DB_CLOSE_DELAY=-1";
  }

  @Test
  void rowsOfARunAreReplayedAndReadAgainButNeverReplacedByFewer() throws SQLException {
    execute("create table @ (id int, amount decimal(5,2))");
    execute("insert into @ values (1, 1.5), (2, -2)");
    configure("rules.amount = [minValue(0)]", "").run().succeeded();
    execute("insert into @ values (3, 3)");
    assertThat(project.command("show", "s").succeeded().out())
        .contains("3.00")
        .doesNotContain("1.50");
    project.run().succeeded();

    configure("", "").command("rejects replay", "--yes").succeeded();
    assertThat(project.rows()).containsExactlyInAnyOrder("1|1.50", "2|-2.00", "3|3.00");
    configure("", "where id > 1").command("backfill", "--run", "1", "--yes").succeeded();
    assertThat(project.rows()).containsExactlyInAnyOrder("2|-2.00", "3|3.00");

    execute("delete from @ where id = 3");
    assertThat(project.run("--redo").failedWith(1))
        .contains("gave 1 row in run 2, and now gives 0");
    assertThat(project.rows()).hasSize(2);
  }

  private Project configure(String source, String where) {
    return project.workflow(
        """
        sources.s { format = jdbc, url = "%s", table = %s, user = mill, password = "%s", incrementalColumn = id, lag = 0
        %s }
        transactions = [{ name = t, sql = "select * from s %s" }]
        outputs.o { from = t, format = parquet, path = @/out }
        """
            .formatted(url(), table, DatabaseServer.PASSWORD, source, where));
  }
}
