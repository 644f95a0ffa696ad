package dev.millrace.integration;

import static dev.millrace.testing.DirectOutput.owner;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.DatabaseServer;
import dev.millrace.testing.DirectOutput;
import dev.millrace.testing.InDatabase;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Which runs a table says that it holds, and what a run of whole partitions deletes from it. */
abstract class JdbcMarksContract extends InDatabase {
  @Test
  void droppedTableHasNoMarkEvenOnceAnotherOutputHasCreatedItAgain() throws SQLException {
    DirectOutput output = output("w", "").publish(1, "select 1 id");
    execute("drop table @");
    assertThat(output.surviving()).isZero();

    output("other", "").publish(5, "select 5 id");
    assertThat(output.owners()).isEqualTo(Map.of(owner("other"), 5L));

    assertThat(output.publish(2, "select 2 id").surviving()).isEqualTo(2);
  }

  @Test
  void alteringTheTableOrRemovingItsRowsIsNoLoss() throws SQLException {
    DirectOutput output = output("w", "").publish(1, "select 1 id");

    execute("alter table @ add note text");
    execute("delete from @");
    execute("truncate table @");

    assertThat(output.surviving()).isEqualTo(1);
  }

  @Test
  void markThatDoesNotIdentifyItsTableIsRead() throws SQLException {
    DirectOutput output = output("w", "").publish(3, "select 1 id");
    execute("update millrace_marks set state_id = 'state' where written_by like '% @'");

    assertThat(output.owners()).isEqualTo(Map.of(owner("w"), 3L));
  }

  @Test
  void renamedOutputTakesTheMarkAndChangesNoRow() throws SQLException {
    output("old", "").publish(4, "select 1 id");

    DirectOutput renamed = output("w", "mode = replace").takeMarkOf("old");

    assertThat(renamed.owners()).isEqualTo(Map.of(owner("old"), 4L, owner("w"), 4L));
    assertThat(query("select id from @")).containsExactly("1");
  }

  @Test
  void upsertGivesThePartitionsExactlyTheRowsOfTheRun() throws SQLException {
    // In MariaDB this column ignores letter case.
    execute("create table @ (shop varchar(9), day date, id int, version int)");
    DirectOutput output = output("w", "mode = upsert, key = [shop, day, id], latestBy = version");
    String rows =
        "select shop, date(day) day, id, version from values %s t(shop, day, id, version)";
    output.publish(
        1,
        rows.formatted(
            """
            ("a'b", '2024-01-01', 1, 5), ("a'b", '2024-01-01', 2, 6), ("A'B", '2024-01-01', 3, 7),
            ("a'b", '2024-01-02', 4, 8), ('c', '2024-01-02', 5, 9)
            """));

    output.publishPartitions(
        2,
        rows.formatted("(\"a'b\", '2024-01-01', 1, 4)"),
        """
        select date(day) day, shop
        from values ('2024-01-01', "a'b"), ('2024-01-02', 'c'), (null, 'c') t(day, shop)
        """);

    assertThat(query("select version from @")).containsExactlyInAnyOrder("4", "7", "8");
  }

  @Test
  void runWithNoRowsEmptiesThousandsOfPartitions() throws SQLException {
    DirectOutput output = output("w", "mode = upsert, key = at");
    String times = "select timestamp_micros(id) at, id from range(%s)";
    output.publish(1, times.formatted(5002));

    output.publishPartitions(
        2, times.formatted(0), "select at from (%s)".formatted(times.formatted("2, 5002")));

    assertThat(query("select id from @")).containsExactlyInAnyOrder("0", "1");
  }

  @Test
  void partitionWithNoColumnsIsTheWholeTable() throws SQLException {
    output("w", "mode = upsert, key = id")
        .publish(1, "select 1 id")
        .publishAsOnePartition(2, "select 2 id");

    assertThat(query("select id from @")).containsExactly("2");
  }

  @Test
  void correctedFileDeletesTheRowsThatItsPartitionHasLost() throws SQLException {
    project
        .workflow(
            """
            sources.s { format = csv, path = @/in, schema = "Day date, id int", incremental = partitions }
            outputs.o { from = s, mode = upsert, key = [day, id], format = jdbc, url = "%s", user = mill, password = %s, table = %s }
            """
                .formatted(url(), DatabaseServer.PASSWORD, table))
        .write("in/day=2024-03-01/a.csv", "id\n1\n2")
        .write("in/day=2024-03-02/a.csv", "id\n3")
        .write("in/day=2024-03-03/a.csv", "id\n4")
        .run()
        .succeeded();

    project.write("in/day=2024-03-01/a.csv", "id\n2").run().succeeded();
    project.write("in/day=2024-03-02/a.csv", "id\n").run().succeeded();

    assertThat(query("select id from @")).containsExactlyInAnyOrder("2", "4");
  }

  DirectOutput output(String workflow, String settings) {
    return new DirectOutput(
        project,
        workflow,
        "format = jdbc, url = \"%s\", user = mill, password = %s, table = %s\n%s"
            .formatted(url(), DatabaseServer.PASSWORD, table, settings));
  }
}
