package dev.millrace.integration;

import static dev.millrace.testing.DirectOutput.owner;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.DirectOutput;
import dev.millrace.testing.InProject;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Which runs an index says that it holds, and what a run of whole partitions deletes from it. */
class SearchMarksIT extends InProject {
  private final String index = "m" + UUID.randomUUID();

  @Test
  void indexThatWasRestoredOrDeletedShowsWhatItHas() {
    DirectOutput output = output("w", "").publish(1, "select 1 id");
    String repository = "/_snapshot/" + index;
    call("PUT", repository, "{'type':'fs','settings':{'location':'%s'}}".formatted(index));
    call("PUT", repository + "/s?wait_for_completion=true", "{'indices':'%s'}".formatted(index));
    assertThat(output.publish(2, "select 2 id").surviving()).isEqualTo(2);

    call("DELETE", "/" + index, "");
    assertThat(output.surviving()).isZero();
    call("POST", repository + "/s/_restore?wait_for_completion=true", "");
    assertThat(output.surviving()).isEqualTo(1);

    assertThat(output.publish(3, "select 3 id").surviving()).isEqualTo(3);
    assertThat(values("id")).containsExactlyInAnyOrder("1", "3");
  }

  @Test
  void renamedOutputTakesTheMarkAndPrunesTheVersionsOfItsOldName() {
    String replace = "mode = replace, keepVersions = 2";
    output("old", replace).publish(1, "select 1 id").publish(2, "select 2 id");

    DirectOutput renamed = output("w", replace).takeMarkOf("old");
    assertThat(renamed.owners()).isEqualTo(Map.of(owner("old"), 2L, owner("w"), 2L));
    assertThat(values("id")).containsExactly("2");

    renamed.publish(3, "select 3 id");
    assertThat(Search.indices(index + "*")).containsExactlyInAnyOrder(index + "_1", index + "_2");
  }

  @Test
  void upsertGivesThePartitionsExactlyTheDocumentsOfTheRun() {
    DirectOutput output = output("w", "mode = upsert, key = [id, shop, day], latestBy = version");
    String rows =
        "select id, shop, date(day) day, version from values %s t(id, shop, day, version)";
    output.publish(
        1,
        rows.formatted(
            """
            (1, 'a"b', '2024-01-01', 5), (2, 'a"b', '2024-01-01', 6),
            (3, 'a"b', '2024-01-02', 7), (4, 'c', '2024-01-01', 8), (5, 'c', '2024-01-02', 9)
            """));

    output.publishPartitions(
        2,
        rows.formatted("(1, 'a\"b', '2024-01-01', 4)"),
        """
        select date(day) day, shop
        from values ('2024-01-01', 'a"b'), ('2024-01-02', 'c'), (null, 'c') t(day, shop)
        """);

    assertThat(values("version")).containsExactlyInAnyOrder("4", "7", "8");
  }

  @Test
  void runWithNoRowsEmptiesFewPartitionsOrThousands() {
    DirectOutput output = output("w", "mode = upsert, key = at");
    String times = "select timestamp_micros(id * 600) at, id from range(%s)";
    String partitions = "select at from (" + times + ")";
    output.publish(1, times.formatted(2502));

    output.publishPartitions(2, times.formatted(0), partitions.formatted("2, 2502"));
    assertThat(values("id")).containsExactlyInAnyOrder("0", "1");

    // Both lie in one millisecond, which is all that the field knows.
    output.publishPartitions(3, times.formatted(0), partitions.formatted("1, 2"));
    assertThat(values("id")).containsExactly("0");
  }

  @Test
  void runStopsAtADeletedIndexUntilABackfillHasSentItsRowsAgain() {
    project.workflow(
        "sources.s { format = csv, path = @/in }\noutputs.o { from = s, format = elasticsearch, url = \"%s\", index = %s }"
            .formatted(Search.url(), index));
    project.write("in/a.csv", "id\n1").run().succeeded();
    call("DELETE", "/" + index, "");

    assertThat(project.write("in/b.csv", "id\n2").run().failedWith(1))
        .contains("index " + index + " lacks the rows of run 1");

    project.command("backfill --missing o --yes").succeeded();
    project.run().succeeded();
    assertThat(values("id")).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void partitionWithNoColumnsIsTheWholeIndex() {
    output("w", "mode = upsert, key = id")
        .publish(1, "select 1 id")
        .publishAsOnePartition(2, "select 2 id");

    assertThat(values("id")).containsExactly("2");
  }

  @Test
  void correctedFileDeletesTheRowsThatItsPartitionHasLost() {
    project
        .workflow(
            """
            sources.s { format = csv, path = @/in, schema = "Day date, id int", incremental = partitions }
            outputs.o { from = s, mode = upsert, key = [day, id], format = elasticsearch, url = "%s", index = %s }
            """
                .formatted(Search.url(), index))
        .write("in/day=2024-03-01/a.csv", "id\n1\n2")
        .write("in/day=2024-03-02/a.csv", "id\n3")
        .write("in/day=2024-03-03/a.csv", "id\n4")
        .run()
        .succeeded();

    project.write("in/day=2024-03-01/a.csv", "id\n2").run().succeeded();
    project.write("in/day=2024-03-02/a.csv", "id\n").run().succeeded();

    assertThat(values("id")).containsExactlyInAnyOrder("2", "4");
  }

  private DirectOutput output(String workflow, String settings) {
    return new DirectOutput(
        project,
        workflow,
        "format = elasticsearch, url = \"%s\", index = %s\n%s"
            .formatted(Search.url(), index, settings));
  }

  private List<String> values(String field) {
    return Search.documents(index).stream().map(it -> it.path(field).asText()).toList();
  }

  private static void call(String method, String path, String body) {
    var answer = Search.send(method, path, body.replace('\'', '"'));
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
  }
}
