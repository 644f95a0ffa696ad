package dev.millrace.examples;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Millrace's faster way into Parquet must give the bytes of Spark's own. */
class ParquetOutputTest extends InProject {
  private static final String TIMESTAMPS = "spark.sql.parquet.outputTimestampType";
  private static final String REBASE = "spark.sql.parquet.int96RebaseModeInWrite";

  @AfterEach
  void restore() {
    Project.spark().conf().unset(TIMESTAMPS);
    Project.spark().conf().unset(REBASE);
  }

  @ParameterizedTest
  @CsvSource({
    "INT96, CORRECTED, id",
    "INT96, LEGACY, id",
    "TIMESTAMP_MICROS, CORRECTED, id",
    "TIMESTAMP_MILLIS, CORRECTED, id",
    "INT96, CORRECTED, array(id)"
  })
  void filesAreThoseThatSparkWrites(String timestamps, String rebase, String more)
      throws IOException {
    String values =
        Stream.of(
                "id % 2 = 0",
                "int(hash(id))",
                "xxhash64(id)",
                "float(id / 7)",
                "double(id / 3)",
                "repeat('é', int(id % 9))",
                "unhex(md5(string(id)))",
                "cast(id / -8 as decimal(9,3))",
                "cast(id * 1.25 as decimal(18,2))",
                "date_from_unix_date(int(hash(id) % 40000))",
                "timestamp_micros(xxhash64(id) % 4000000000000000)",
                "cast(timestamp_micros(xxhash64(id) % 4000000000000000) as timestamp_ntz)",
                more)
            .map(
                value ->
                    "if(hash(id, %d) %% 5 = 0, null, %s) c%d"
                        .formatted(value.length(), value, Math.abs(value.hashCode())))
            .collect(joining(", "));
    project.write("in/a.parquet", "parquet", "select " + values + " from range(20000)");
    Project.spark().conf().set(TIMESTAMPS, timestamps);
    Project.spark().conf().set(REBASE, rebase);

    project.pipe("format = parquet", "").run().succeeded();
    project
        .parquet("in")
        .write()
        .option("parquet.size.statistics.enabled", false)
        .parquet(project.folder + "/sparks");

    assertThat(project.files("out"))
        .singleElement()
        .satisfies(file -> assertThat(file).hasSameBinaryContentAs(project.files("sparks").get(0)));
    assertThat(Files.size(project.files("out").get(0))).isGreaterThan(500_000);
  }
}
