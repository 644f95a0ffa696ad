package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.connectors.delta.Deltas;
import dev.millrace.testing.DirectOutput;
import dev.millrace.testing.InProject;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a run that has read whole partitions deletes from a Delta table. */
class DeltaPartitionsIT extends InProject {
  private static final String ODD = "concat('it\\'s \\\\ $', '{env:HOME}')";

  @Test
  void partitionsThatWereReadLoseTheirOldRowsAndOthersKeepTheirs() {
    DirectOutput output = output("mode = replacePartitions, partitionBy = [day, shop, hour]");
    output.publish(
        1,
        """
        select date(day) day, if(shop = 'odd', %s, shop) shop, hour, id from values
          ('2024-01-01', 'odd', 1, 1), ('2024-01-01', 'odd', 2, 2), ('2024-01-01', null, 1, 3),
          (null, null, 1, 4), (null, 'odd', 1, 5), ('2024-01-02', 'a', 1, 6) t(day, shop, hour, id)
        """
            .formatted(ODD));

    output.publishPartitions(
        2,
        "select date'2024-01-01' day, %s shop, 2 hour, 7 id".formatted(ODD),
        """
        select date'2024-01-01' day, %s shop union all select null, null
        union all select date'2000-01-01' + int(id), string(id) from range(3000)
        """
            .formatted(ODD));

    assertThat(sql("select id from @")).containsExactlyInAnyOrder("3", "5", "6", "7");
  }

  @Test
  void runWithNoRowsEmptiesItsPartitions() {
    DirectOutput output = output("mode = replacePartitions, partitionBy = at");
    String rows = "select timestamp_seconds(id * 3600) at, id from range(%s)";
    output.publish(1, rows.formatted(2));

    output.publishPartitions(2, rows.formatted(0), "select timestamp_seconds(3600) at");
    assertThat(sql("select id from @")).containsExactly("0");

    output.publishPartitions(3, rows.formatted(0), "select timestamp_seconds(7200) at");
    assertThat(output.surviving()).isEqualTo(3);
  }

  @Test
  void upsertGivesThePartitionsExactlyTheRowsOfTheRun() {
    DirectOutput output =
        output("mode = upsert, key = [day, id], latestBy = version, partitionBy = day");
    String rows = "select * from values %s t(day, id, version)";
    output.publish(1, rows.formatted("('a', 1, 5), ('a', 2, 5), ('b', 1, 5), ('c', 1, 5)"));
    String untouched = "select input_file_name() from @ where day = 'c'";
    List<String> files = sql(untouched);

    output.publishPartitions(2, rows.formatted("('a', 1, 4), ('a', 3, 1)"), "select 'a' day");
    output.publishPartitions(3, rows.formatted("('b', 1, 1)") + " limit 0", "select 'b' day");

    assertThat(sql("select * from @")).containsExactlyInAnyOrder("a|1|4", "a|3|1", "c|1|5");
    assertThat(sql(untouched)).isEqualTo(files);

    output.publishPartitions(4, rows.formatted("('b', 1, 1)") + " limit 0", "select 'b' day");
    assertThat(output.surviving()).isEqualTo(4);
  }

  @Test
  void partitionWithNoColumnsIsTheWholeTable() {
    output("mode = replacePartitions, partitionBy = day")
        .publish(1, "select 1 id, 'a' day")
        .publishAsOnePartition(2, "select 2 id, 'b' day");

    assertThat(sql("select id from @")).containsExactly("2");
  }

  private DirectOutput output(String settings) {
    return new DirectOutput(project, "w", "format = delta, path = @/out, " + settings);
  }

  private List<String> sql(String statement) {
    return Deltas.sql(project.folder.resolve("out"), statement);
  }
}
