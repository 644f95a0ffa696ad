package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.connectors.delta.Deltas;
import dev.millrace.testing.InProject;
import dev.millrace.testing.Project;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Totals that a stream keeps in an upserting output, over separate starts with --once. */
class RunningTotalsIT extends InProject {
  private static final String TOTALS = "select shop, sum(amount) total from s group by shop";

  /** The source and the transaction "t", for an output "o". */
  static String totals(String query) {
    return """
    runMode = STREAM
    sources.s { format = csv, path = @/in, schema = "shop string, day string, amount long", maxFilesPerRun = 1 }
    transactions = [{ name = t, sql = "%s" }]
    outputs.o { from = t, outputMode = update, mode = upsert, key = shop }
    """
        .formatted(query);
  }

  @Test
  void deltaTableHasTheTotalOfAllRunsForEachKey() {
    delta(TOTALS, "").write("in/1.csv", "shop,day,amount\na,mon,10\nb,mon,1");
    project.run("--once").succeeded();
    project.write("in/2.csv", "shop,day,amount\na,tue,5").run("--once").succeeded();
    assertThat(table()).containsExactly("a|15", "b|1");

    project
        .write("in/3.csv", "shop,day,amount\na,wed,-20")
        .write("in/4.csv", "shop,day,amount\nc,wed,2");
    project.run("--once").succeeded();

    assertThat(table()).containsExactly("a|-5", "b|1", "c|2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        TOTALS + " having total > 9 | | Select the condition as a column",
        "select shop, count(*) n from s group by shop having n < 3 | | condition on an aggregate",
        TOTALS + " order by total desc limit 3 | outputMode = complete | Remove the limit",
        TOTALS + " | key = [shop, total] | by the aggregate \"total\"",
        TOTALS + " | latestBy = total | Remove latestBy",
        TOTALS + ", day | | lacks \"day\" of group by"
      })
  void outputThatCouldKeepAnOutdatedRowIsRefusedByPlanAndRun(
      String query, String output, String message) {
    delta(query, output == null ? "" : output).write("in/1.csv", "shop,day,amount\na,mon,10");

    assertThat(project.command("plan").failedWith(1)).contains(message, "mode = replace");
    assertThat(project.run("--once").failedWith(1)).contains(message);
    assertThat(project.folder.resolve("delta")).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "select shop, count(*) n from s group by shop having n > 1 and shop != 'x' | latestBy = n",
        "select upper(shop) shop, sum(amount) > 9 large from s group by upper(shop) | key = SHOP",
        "select shop, day, sum(amount) total from s group by shop, day | latestBy = day",
        TOTALS + " having total > 9 | outputMode = complete, mode = replace, key = null"
      })
  void outputThatKeepsEachRowCurrentIsAllowed(String query, String output) {
    assertThat(
            delta(query, output)
                .write("in/1.csv", "shop,day,amount")
                .command("plan")
                .succeeded()
                .out())
        .contains("No problem found");
  }

  private Project delta(String query, String output) {
    return project.workflow(
        totals(query) + "outputs.o { format = delta, path = @/delta\n" + output + " }");
  }

  private List<String> table() {
    return Deltas.sql(project.folder.resolve("delta"), "select * from @ order by 1");
  }
}
