package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.RunListener;
import dev.millrace.internal.application.LoadedApplication;
import dev.millrace.internal.config.ConfigFolder;
import dev.millrace.internal.config.ConfigLoader;
import dev.millrace.internal.config.DeploymentEnvironment;
import dev.millrace.internal.inspect.WorkflowSqlQueryRunner;
import dev.millrace.testing.InProject;
import dev.millrace.testing.Project;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the UI's queries see of rows that were published before a mask was added. */
class PublishedMasksTest extends InProject {
  private static final String KEEP_LAST = "mask.card = keepLast(2)";

  /** A query makes its own session the thread's active one, which later runs would use. */
  @AfterEach
  void restoreSession() {
    SparkSession.setActiveSession(Project.spark());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      textBlock =
          """
          select * from s @ 1|xx11
          select id, card as number, upper(card) as big from s @ 1|xx11|***
          with c as (select card n from s) select b.n from c a join c b using (n) @ xx11
          select 'none' as card from s where false union all select card from s @ xx11
          select id, explode(array(card)) as one from s @ 1|***
          select string(id) as card from s where card is not null @ 1
          select line, raw, values from s_rejected @ 3|***|***
          """)
  void laterMaskCoversEachColumnThatIsMadeFromTheMaskedOne(String sql, String shown)
      throws IOException {
    deliver("a", "1,4111\nx,5222");
    workflow("", sql).run().succeeded();

    workflow(KEEP_LAST, sql);

    assertThat(published()).containsExactly(shown);
  }

  @Test
  void laterHashGivesOldAndNewRowsTheSameValue() throws IOException {
    deliver("a", "1,4111");
    workflow("", "select card from s").run().succeeded();
    deliver("b", "2,4111");
    workflow("mask.card = hash, maskKey = sixteen-characters", "select card from s")
        .run()
        .succeeded();

    String hash = project.rows().stream().filter(it -> !it.equals("4111")).findAny().orElseThrow();
    assertThat(published()).containsExactly(hash, hash);
  }

  @Test
  void rowsThatWereAlwaysMaskedAreShownAsTheyAre() throws IOException {
    workflow(KEEP_LAST, "select upper(card) as big from s");
    for (String file : List.of("a", "b")) {
      deliver(file, "1,4111");
      project.run().succeeded();
    }

    assertThat(published()).containsExactly("XX11", "XX11");
  }

  @Test
  void stricterMaskReplacesTheEarlierOne() throws IOException {
    deliver("a", "1,4111");
    workflow(KEEP_LAST, "select card from s").run().succeeded();

    workflow("mask.card = redact", "select card from s");

    assertThat(published()).containsExactly("xxxxxxxx");
  }

  @Test
  void emptyStringOfACsvOutputIsNotShownAsNull() throws IOException {
    deliver("a", "1,\"\"\n2,");
    project.pipe("format = csv", "format = csv").run().succeeded();

    assertThat(published()).containsExactly("1|", "2|null");
  }

  private void deliver(String file, String rows) {
    project.write("in/" + file + ".csv", "id,card\n" + rows);
  }

  /** The rule makes a run keep the transaction's rows, which must not hide where they came from. */
  private Project workflow(String mask, String sql) {
    return project.workflow(
        """
        sources.s { format = csv, path = @/in, schema = "id int, card string", %s }
        transactions = [{ name = t, sql = "%s", perRun = true, expect.any = "true" }]
        outputs.o { from = t, format = parquet, path = @/out }
        """
            .formatted(mask, sql));
  }

  private List<String> published() throws IOException {
    ConfigLoader loader =
        new ConfigLoader(
            new ConfigFolder(project.folder),
            DeploymentEnvironment.choose("local"),
            Map.of(),
            Map.of());
    try (LoadedApplication application =
        LoadedApplication.load(
            loader, List.of("w"), Project.spark().newSession(), new RunListener() {})) {
      return new WorkflowSqlQueryRunner(application, application.workflows().get(0))
          .ask("select * from o_published").rows().stream()
              .map(row -> String.join("|", row))
              .toList();
    }
  }
}
