package dev.millrace.writers;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.InProject;
import dev.millrace.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvOutputTest extends InProject {
  private static final String SPLIT_SIZE = "spark.sql.files.maxPartitionBytes";

  @AfterEach
  void restore() {
    Project.spark().conf().unset(SPLIT_SIZE);
  }

  @ParameterizedTest
  @CsvSource({"'', '\r\n'", "'options.lineSep = \"\\n\"', '\n'"})
  void recordsEndWithCrlfAndLineBreaksInValuesStayAsTheyAre(String options, String end)
      throws IOException {
    project.write("in/a.csv", "id,v\n1,\"a\nb\r\nc\"\n2,\"say \"\"hi\"\"\"\n3,\"\"\n4,\n5, a ");

    project.pipe("format = csv", "format = csv, verifyCounts = true\n" + options).run().succeeded();

    assertThat(Files.readString(project.files("out").get(0)))
        .isEqualTo(
            String.join(
                end,
                "id,v",
                "1,\"a\nb\r\nc\"",
                "2,\"say \"\"hi\"\"\"",
                "3,\"\"",
                "4,",
                "5, a ",
                ""));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void randomTablesAreWrittenAndReadBackTheSameAtRandomSplitSizes(int seed) {
    Random random = new Random(seed);
    List<String> names = IntStream.range(0, seed).mapToObj(i -> "c" + i).toList();
    String schema = names.stream().map(name -> name + " string").collect(joining(", "));
    // In a table of one column, a null is written as an empty string.
    List<Row> table =
        Stream.generate(
                () ->
                    RowFactory.create(
                        names.stream()
                            .map(
                                name ->
                                    !name.equals("c0") && random.nextInt(5) == 0
                                        ? null
                                        : text(random))
                            .toArray()))
            .limit(500)
            .toList();
    Project.spark()
        .createDataFrame(table, StructType.fromDDL(schema))
        .createOrReplaceTempView("random");
    project
        .write("in/a.parquet", "parquet", "select * from random")
        .pipe(
            "format = parquet",
            "format = csv, path = @/middle, escapeFormulas = false, options.compression = "
                + (seed == 4 ? "gzip" : "none"))
        .write(
            "back.conf",
            "sources.s { path = ${configDir}/middle, format = csv, schema = \"%s\" }\noutputs.o { from = s, format = parquet, path = ${configDir}/out }"
                .formatted(schema));
    Project.spark().conf().set(SPLIT_SIZE, 200 + random.nextInt(1000));

    project.run("--workflow", "back").succeeded();

    Project.spark().conf().unset(SPLIT_SIZE);
    assertThat(project.parquet("out").collectAsList()).containsExactlyInAnyOrderElementsOf(table);
  }

  private static String text(Random random) {
    List<String> parts =
        List.of(
            "a", "é", "😀", ",", ";", "\"", "\n", "\r", "\r\n", " ", "\t", "\\", "#", "=", "\0",
            "null", "\uFEFF");
    return random.ints(random.nextInt(4), 0, parts.size()).mapToObj(parts::get).collect(joining());
  }
}
