package dev.millrace.integration;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.BatchTransaction;
import dev.millrace.RunContext;
import dev.millrace.testing.InProject;
import dev.millrace.testing.Project;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Joins and totals whose results would depend on how the input is split into runs. */
class RunSplitTest extends InProject {
  private static final String NEW = "incremental = true";
  private static final String WHOLE = "incremental = false";
  private static final String PARTITIONS = "incremental = partitions";

  /** Joins its inputs, in the way that its param names. */
  public static final class Joining implements BatchTransaction {
    @Override
    public Dataset<Row> processBatch(Map<String, Dataset<Row>> inputs, RunContext run) {
      Dataset<Row> a = inputs.get("a");
      Dataset<Row> b = inputs.get("b").select("id");
      return switch (run.params().getString("how")) {
        case "join" -> a.join(b, "id");
        case "checkpoint" -> a.join(b.localCheckpoint(), "id");
        case "pivot" -> a.groupBy("day").pivot("id", List.<Object>of(1)).sum("n");
        case "dropDuplicates" -> a.dropDuplicates("id");
        default -> a.as("x").join(a.as("y"), col("x.id").equalTo(col("y.n"))).select("x.*");
      };
    }
  }

  @BeforeEach
  void deliver() {
    project.write("a/day=1/1.csv", "id,n\n1,10").write("b/day=1/1.csv", "id,n\n1,7");
  }

  @Test
  void joinOfNewRowsIsRefusedWithItsWaysOutBeforeAnythingIsWritten() {
    sql(NEW, NEW, "select a.* from a join b on a.id = b.id");

    assertThat(project.run().failedWith(1))
        .contains(
            "Transaction \"t\" joins the new rows of sources \"a\" and \"b\"",
            "incremental = false",
            "incremental = partitions",
            "runMode = STREAM",
            "perRun = true");
    assertThat(project.files("out")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          select a.* from a, b where a.id = b.id                               | joins
          with c as (select id from b) select * from a join c using (id)       | joins
          select x.* from a x join a y on x.id = y.n                           | joins
          select * from a where id in (select id from b)                       | has a subquery
          select * from a where not exists (select 1 from b where b.id = a.id) | has a subquery
          select * from a except select * from b                               | uses except
          select * from a intersect select * from b                            | uses intersect
          select id, sum(n) as n from a group by id                            | computes sum()
          select count(*) as n from (select * from a union all select * from b) | computes count()
          select id, max(n) as n from a group by id                            | computes max()
          select id from a group by id having count(*) > 1                     | computes count()
          select id, sum(n) over (partition by id) as n from a                 | computes sum()
          select * from a order by n desc limit 3                              | takes the top rows
          select id, lag(n) over (order by id) as n from a                     | computes lag()
          select id, row_number() over (order by id) as n from a               | computes row_number()
          """)
  void planRefusesWhatNeedsTheRowsOfOtherRuns(String query, String operation) {
    assertThat(sql(NEW, NEW, query).command("plan").failedWith(1)).contains("\"t\" " + operation);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select * from a union all select * from b",
        "select * from a union select * from b",
        "select distinct id from a",
        "select id from a group by id",
        "select id, max_by(day, n) as day, max(n) as n from a group by id",
        "select * from (select *, row_number() over (partition by id order by n) as r from a) where"
            + " r = 1",
        "select 'join, sum(n)' as words, id from a"
      })
  void planAllowsUnionsAndOneRowForEachKey(String query) {
    sql(NEW, NEW, query).command("plan").succeeded();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select a.* from a left join b on a.id = b.id",
        "select a.id, total from a cross join (select sum(n) as total from b)",
        "select * from a where n > (select max(n) from b where b.id = a.id)",
        "select * from b where id in (select id from a)",
        "select * from a except select * from b"
      })
  void planAllowsLookupsInASourceThatIsReadWhole(String query) {
    sql(NEW, WHOLE, query).command("plan").succeeded();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select b.id, a.n from b left join a on a.id = b.id",
        "select * from b where id not in (select id from a)",
        "select * from b except select * from a"
      })
  void planRefusesToKeepTheRowsThatNoNewRowMatches(String query) {
    assertThat(sql(NEW, WHOLE, query).command("plan").failedWith(1))
        .contains("keeps rows that have no match among the new rows of source \"a\"");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select d as day, sum(n) as n from (select int(day) as d, n from a) group by d",
        "select day, id, sum(n) as n from a group by day, rollup(id)",
        "select day, sum(n) over (partition by day) as n from a",
        "select day, a.n from a full join b using (day, id)",
        "select a.* from a, b where a.id = b.id and b.day = a.day",
        "select * from a where n > (select avg(n) from b where b.day = a.day)",
        "select * from a except select * from b"
      })
  void planAllowsPartitionsThatAreAmongTheKeys(String query) {
    sql(PARTITIONS, PARTITIONS, query).command("plan").succeeded();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select max(day) as day, sum(n) as n from a group by id",
        "select day, sum(n) as n from a group by rollup(day)",
        "select id as day, sum(n) as n from a group by id",
        "select day, sum(n) over (order by day) as n from a",
        "select a.* from a join b on a.id = b.id",
        "select a.* from a join b on a.id = b.id and a.day = a.day",
        "select * from a where n > (select avg(n) from b)"
      })
  void planRefusesPartitionsThatAreNotAmongTheKeys(String query) {
    assertThat(sql(PARTITIONS, PARTITIONS, query).command("plan").failedWith(1))
        .contains("the changed partitions of", "partition columns (day)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"join", "checkpoint", "pivot", "selfJoin"})
  void javaIsJudgedByItsPlanToo(String how) {
    assertThat(java(how).run().failedWith(1)).contains("how the input is split into runs");
  }

  @Test
  void javaMayDropDuplicates() {
    java("dropDuplicates").run().succeeded();

    assertThat(project.rows()).containsExactly("1|10|1");
  }

  @Test
  void newRowsStayNewThroughATransactionWithRules() {
    configure(
        NEW,
        WHOLE,
        "{ name = u, sql = \"select * from a\", rules.n = [notNull] }, { name = t, sql = \"select"
            + " sum(n) as n from u\" }",
        "");

    assertThat(project.run().failedWith(1))
        .contains("\"t\" computes sum() over the new rows of source \"a\"");
  }

  @Test
  void laterTransactionMayKeepTheFirstRowOfARanking() {
    configure(
        NEW,
        WHOLE,
        "{ name = u, sql = \"select id, rank() over (order by n) as r from a\" }, { name = t, sql ="
            + " \"select id from u where r <= 1\" }",
        "");

    project.run().succeeded();

    assertThat(project.rows()).containsExactly("1");
  }

  @Test
  void perRunGivesOneTotalForEachRun() {
    configure(NEW, WHOLE, "{ name = t, sql = \"select sum(n) as n from a\", perRun = true }", "");

    project.run().succeeded();
    project.write("a/day=1/2.csv", "id,n\n1,5").run().succeeded();

    assertThat(project.rows()).containsExactlyInAnyOrder("10", "5");
  }

  @Test
  void latestOnlyMeansPerRunUnlessAnotherOutputTakesTheResult() {
    String totals =
        "{ name = u, sql = \"select sum(n) as n from a\" }, { name = t, sql = \"select * from u\""
            + " }";
    String latest = "mode = replace, latestOnly = true";

    configure(NEW, WHOLE, totals, latest).command("plan").succeeded();

    configure(NEW, WHOLE, totals, latest + "}\noutputs.p { from = u, format = json, path = @/p");
    assertThat(project.command("plan").failedWith(1)).contains("\"u\" computes sum()");
  }

  @Test
  void trapeziumsSpellingMeansPerRun() {
    configure(
            NEW,
            NEW,
            "{ persistDataName = t, transactionName = \"%s\", params.how = join }"
                .formatted(Joining.class.getName()),
            "")
        .run()
        .succeeded();

    assertThat(project.rows()).containsExactly("1|10|1");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void rejectsAreReplayedThroughAUnion(boolean perRun) {
    String union =
        "{ name = t, sql = \"select n from a union all select n from b\", perRun = %s }"
            .formatted(perRun);
    configure("rules.n = [maxValue(9)]", NEW, union, "").run().succeeded();

    configure(NEW, NEW, union, "").command("rejects replay --yes").succeeded();

    assertThat(project.rows()).containsExactlyInAnyOrder("10", "7");
  }

  @Test
  void rejectsStayWhereATransactionWithPerRunJoinsThem() {
    String join = "{ name = t, sql = \"select a.n from a join b using (id)\", perRun = true }";
    configure("rules.n = [maxValue(9)]", NEW, join, "").run().succeeded();

    assertThat(configure(NEW, NEW, join, "").command("rejects replay --yes").succeeded().out())
        .contains("the rejects of a stay");
  }

  private Project java(String how) {
    return configure(
        NEW,
        NEW,
        "{ name = t, class = \"%s\", params.how = %s }".formatted(Joining.class.getName(), how),
        "");
  }

  private Project sql(String a, String b, String query) {
    return configure(
        a,
        b,
        "{ name = t, sql = \"%s\" }".formatted(query),
        a.equals(PARTITIONS) ? "mode = replacePartitions, partitionBy = day" : "");
  }

  private Project configure(String a, String b, String transactions, String output) {
    Project.spark();
    return project.workflow(
        """
        sources.a { format = csv, path = @/a, schema = "id int, n int", %s }
        sources.b { format = csv, path = @/b, schema = "id int, n int", %s }
        transactions = [%s]
        outputs.o { from = t, format = parquet, path = @/out
          %s
        }
        """
            .formatted(a, b, transactions, output));
  }
}
