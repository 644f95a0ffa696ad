package dev.millrace.examples;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testkit.CrashingRun;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What every output promises. Kafka's is in {@link KafkaOutputTest}. */
class OutputContractTest extends InProject {
  private static final AtomicInteger TABLES = new AtomicInteger();

  private final String table = "contract" + TABLES.incrementAndGet();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "parquet | partitionBy = day",
        "jdbc | ",
        "hive | partitionBy = day",
        "delta | ",
        "delta | mode = upsert, key = id"
      })
  void eachRowArrivesOnceWhereverTheDriverCrashesAndALostStateIsNoticed(String format, String more)
      throws Exception {
    project.write("local_app_mgr.conf", format.equals("hive") ? Hive.config() : "");
    project.workflow(
        "sources.s { format = csv, path = @/in, schema = \"id int, day string\" }\noutputs.o { from = s, format = %s, %s\n%s }"
            .formatted(
                format,
                switch (format) {
                  case "jdbc" -> "url = \"" + url() + "\", table = " + table;
                  case "hive" -> "table = " + table;
                  default -> "path = @/out";
                },
                requireNonNullElse(more, "")));
    List<String> expected = new ArrayList<>();
    int point = 0;

    for (boolean crashed = true; crashed; point++) {
      project.write("in/" + point + ".csv", "id,day\n" + point + ",d" + point);
      expected.add(point + "|d" + point);
      crashed = CrashingRun.crashesAt(project.folder, point);
      project.run().succeeded();
    }

    assertThat(point).isGreaterThan(6);
    assertThat(rows(format)).containsExactlyInAnyOrderElementsOf(expected);
    Files.move(project.folder.resolve(".millrace"), project.folder.resolve("lost"));
    assertThat(project.run().failedWith(1)).contains("state reset");
    project.command("state reset", "--mark-read", "--yes").succeeded();
    project.write("in/last.csv", "id,day\n99,d");
    project.run().succeeded();
    assertThat(rows(format)).hasSize(point + 1).contains("99|d");
  }

  private String url() {
    return "jdbc:h2:mem:" + table + ";DB_CLOSE_DELAY=-1";
  }

  private List<String> rows(String format) {
    return switch (format) {
      case "jdbc" -> Project.text(Project.spark().read().jdbc(url(), table, new Properties()));
      case "hive" -> Hive.sql("select * from " + table);
      case "delta" -> Deltas.sql(project.folder.resolve("out"), "select * from @");
      default -> project.rows();
    };
  }
}
