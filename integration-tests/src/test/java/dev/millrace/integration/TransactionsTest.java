package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.InProject;
import dev.millrace.testing.Project;
import dev.millrace.testing.Transactions;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TransactionsTest extends InProject {
  private static final String SOURCE = "sources.s { format = csv, path = @/in }\n";
  private static final String PROBES =
      SOURCE
          + """
          transactions = [
            { name = a, class = dev.millrace.testing.Transactions.Probe, params { as = a, fail = ${fail} } }
            { name = b, class = dev.millrace.testing.Transactions.Probe, inputs = [a], params { as = b, fail = ${fail} } }
          ]
          outputs.o { from = b, format = parquet, path = @/out }
          """;

  @BeforeEach
  void deliver() {
    Transactions.CALLS.clear();
    project.write("in/a.csv", "id\n1\n2");
  }

  @Test
  void transactionThatThrowsIsNamedPublishesNothingAndMovesNoPosition() {
    project.workflow(PROBES);

    assertThat(project.run("fail=b.processBatch").failedWith(1))
        .containsPattern(
            "Transaction \"b\" \\(dev.millrace.testing.Transactions.Probe\\) failed in"
                + " processBatch at Transactions.java:[0-9]+: IllegalStateException: no rate for"
                + " XYZ");
    assertThat(project.files("out")).isEmpty();
    assertThat(Transactions.CALLS)
        .endsWith("b.processBatch 1/1", "b.rollbackBatch 1/1", "a.rollbackBatch 1/1");

    project.run("fail=none").succeeded();
    assertThat(project.rows()).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void runWhosePersistFailedIsRepeatedUnderItsIdAndNoSecretIsStored() {
    project
        .workflow(PROBES)
        .run("fail=b.persistBatch", "db.pass=hunter2", "url=jdbc:pg://etl:hunter2@db/x")
        .failedWith(1);
    assertThat(project.files("out")).isEmpty();
    assertThat(project.lines(".millrace/local"))
        .anyMatch(line -> line.contains("b.persistBatch"))
        .noneMatch(line -> line.contains("hunter2"));
    Transactions.CALLS.clear();

    project.run("fail=none").succeeded();
    project.run("fail=none").succeeded();

    assertThat(Transactions.CALLS)
        .containsExactly(
            "a.preprocess 1/2",
            "a.processBatch 1/2",
            "b.preprocess 1/2",
            "b.processBatch 1/2",
            "a.persistBatch 1/2",
            "b.persistBatch 1/2");
    assertThat(project.rows()).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void resultWithSeveralConsumersIsComputedOnceAndALazyFailureNamesItsClass() {
    project.workflow(
        SOURCE
            + """
            transactions = [{ name = t, class = dev.millrace.testing.Transactions.Costly }]
            outputs.o { from = t, format = parquet, path = @/out }
            outputs.p { from = t, format = json, path = @/copy }
            """);
    project.run().succeeded();
    assertThat(Transactions.CALLS).containsExactlyInAnyOrder("1", "2");

    assertThat(project.write("in/b.csv", "id\nx").run().failedWith(1))
        .contains(
            "Cannot compute transaction \"t\"", "Transactions.Costly", "NumberFormatException");
  }

  @Test
  void sqlJoinsSourcesAndOneWithNothingNewIsEmpty() {
    project.write("names/n.csv", "id,name\n1,one\n3,three").write("more/m.csv", "id\n3");
    project.workflow(
        SOURCE
            + """
            sources.more { format = csv, path = @/more, cache = true, repartition = 3 }
            sources.names { format = csv, path = @/names, incremental = false }
            transactions = [
              { name = both, sql = "select id from s union all select id from more;" }
              { name = named, sql = "select id, name from both join names using (id)", cache = disk_only }
            ]
            outputs.o { from = named, format = parquet, path = @/out }
            """);
    project.run().succeeded();

    assertThat(project.write("in/b.csv", "id\n3").run().succeeded().out())
        .containsPattern("source more +0 files")
        .containsPattern("source names +1 file");
    assertThat(project.rows()).containsExactlyInAnyOrder("1|one", "3|three", "3|three");
    assertThat(project.run().succeeded().out()).contains("nothing new");
  }

  @Test
  void joinWithAnIncrementalSourceIsRefusedEvenWhileThatIsEmpty() {
    project
        .write("names/_SUCCESS", "")
        .workflow(
            SOURCE
                + """
                sources.names { format = csv, path = @/names, schema = "id string" }
                transactions = [{ name = t, sql = "select id from s join names using (id)" }]
                outputs.o { from = t, format = parquet, path = @/out }
                """);

    assertThat(project.run().failedWith(1))
        .contains("\"t\" joins the new rows", "incremental = false");
  }

  @Test
  void variablesStayValuesInSqlAndPaths() {
    String hostile = "x' or '1'='1\"; -- \\ ${spark.master} {{run.id}}";
    project.workflow(
        SOURCE
            + """
            transactions = [{ name = t, sql = "select {{v}} a, 'is {{v}}' b, 1-{{n}} c, {{zip:-007}} d, '{{run.time}}' e, current_date() f from s where id = {{run.id}}" }]
            outputs.o { from = t, format = parquet, path = ${configDir}"/{{folder:-out}}" }
            """);

    assertThat(project.run("v=1", "n=1", "folder=../x").failedWith(2)).contains("\"..\"");
    project.run("v=" + hostile, "n=-5", "--time", "2024-01-31").succeeded();

    assertThat(project.rows())
        .containsExactly(hostile + "|is " + hostile + "|6|007|2024-01-31T00:00:00Z|2024-01-31");
  }

  @Test
  void clockInSqlIsTheRunsButChangesNoColumnOrItsName() {
    project
        .write("in/a.csv", "id,current_date\n1,mine")
        .workflow(
            SOURCE
                + """
                transactions = [{ name = t, sql = "select current_date, current_date() from s" }]
                outputs.o { from = t, format = json, path = @/out }
                """);

    project.run("--time", "2024-01-31").succeeded();

    assertThat(project.lines("out"))
        .containsExactly("{\"current_date\":\"mine\",\"current_date()\":\"2024-01-31\"}");
  }

  @Test
  void wrongColumnInSqlFailsWithSparksSuggestion() {
    project.workflow(
        SOURCE
            + "transactions = [{ name = t, sql = \"select idd from s\" }]\n"
            + "outputs.o { from = t, format = csv, path = @/out }");

    assertThat(project.run().failedWith(1))
        .contains("transaction \"t\"", "`idd` cannot be resolved", "`id`");
  }

  @Test
  void startupRunsOnceAndWorkflowsRunInDependencyOrder() {
    project.write(
        "local_app_mgr.conf",
        "persistSchema = shop, applicationStartupClass ="
            + " dev.millrace.testing.Transactions.Startup");
    project.write(
        "up.conf",
        (SOURCE + "outputs.o { from = s, format = parquet, path = @/middle }")
            .replace("@/", "${configDir}/"));
    project.workflow(
        """
        dependentWorkflows.workflows = [up]
        sources.m { format = parquet, path = @/middle }
        transactions = [{ name = t, sql = "select shout(id) v from m" }]
        outputs.o { from = t, format = parquet, path = @/out }
        """);

    assertThat(project.run("--workflow", "up").succeeded().out())
        .containsSubsequence("up  run 1", "w  run 1");

    assertThat(project.rows()).containsExactlyInAnyOrder("1!", "2!");
    assertThat(Transactions.CALLS).containsExactly("init local shop");
    assertThat(project.run("--wait", "0").failedWith(3)).contains("workflow \"up\"");
  }

  @Test
  void classShapedLikeAScalaObjectIsFoundThroughJars() {
    project.write(
        "classes/Job$.java",
        """
        import dev.millrace.*;
        import org.apache.spark.sql.*;
        public final class Job$ implements BatchTransaction {
          public static final Job$ MODULE$ = new Job$();
          private Job$() {}
          public Dataset<Row> processBatch(java.util.Map<String, Dataset<Row>> in, RunContext run) {
            return in.get("s").filter("id = 2");
          }
        }
        """);
    String classpath = Project.cli("classpath").succeeded().out().strip();
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(
                    null,
                    null,
                    null,
                    "-proc:none",
                    "-cp",
                    classpath,
                    project.folder + "/classes/Job$.java"))
        .isZero();
    project.workflow(
        SOURCE
            + "transactions = [{ name = t, class = Job }]\n"
            + "outputs.o { from = t, format = parquet, path = @/out }");

    project.run("--jars", project.folder + "/classes").succeeded();

    assertThat(project.rows()).containsExactly("2");
  }
}
