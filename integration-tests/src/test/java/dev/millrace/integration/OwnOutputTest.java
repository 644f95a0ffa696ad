package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A workflow that keeps a running balance by reading its own output. */
class OwnOutputTest extends WithTarget {
  @ParameterizedTest
  @EnumSource
  void redoIsRefusedAndTheBalanceStays(TargetKind kind) {
    configure(kind, "", "mode = replace, latestOnly = true");
    deliver(30).run().succeeded();
    deliver(50)
        .workflow(
            """
            sources.s { format = csv, path = @/in, schema = "id int" }
            sources.before { %1$s, incremental = false }
            transactions = [{ name = t, sql = "select int(sum(id)) as id from (select id from s union all select id from before)" }]
            outputs.o { from = t, %1$s, mode = replace, latestOnly = true }
            """
                .formatted(kind.settings(project)))
        .run()
        .succeeded();

    assertThat(project.run("--redo").failedWith(1)).contains("own output \"o\"");
    assertThat(project.command("backfill --run 1").failedWith(1)).contains("own output \"o\"");
    assertThat(kind.rows(project)).containsExactly("80");
  }

  @Test
  void queryThatNamesTheOutputsTableIsRefusedToo() {
    configure(TargetKind.JDBC, "", "mode = replace, latestOnly = true");
    deliver(1).run().succeeded();
    String query =
        TargetKind.JDBC
            .settings(project)
            .replace("table = t", "query = \"select max(id) id from T\"");
    configure(
        TargetKind.JDBC,
        "",
        "mode = replace, latestOnly = true, from = before }\nsources.before { " + query);

    assertThat(project.run("--redo").failedWith(1))
        .contains("\"before\" reads this workflow's own output");
  }

  @Test
  void outputThatIsNotMadeFromTheOwnOutputCanBeBackfilled() {
    String copy =
        "}\n"
            + "outputs.copy { from = s, format = json, path = @/copy, mode = replace, latestOnly ="
            + " true ";
    configure(TargetKind.FILES, "", copy);
    deliver(1).run().succeeded();
    configure(
        TargetKind.FILES,
        "",
        copy + "}\nsources.before { format = json, path = @/copy, incremental = false");
    TargetKind.FILES.delete(project);

    project.command("backfill --missing o --yes").succeeded();

    assertThat(project.rows()).containsExactly("1");
  }
}
