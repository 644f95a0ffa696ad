package dev.millrace.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.to_json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.testing.InOutside;
import dev.millrace.testing.Project;
import dev.millrace.testing.World;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** Other projects' data sets and binary files, and their answers. */
class OutsideDataTest extends InOutside {

  @Test
  void vegaDatasetsGiveTheirFigures() {
    Map<String, Dataset<Row>> out =
        ingest(
            "vega-datasets",
            Map.of(
                "airports.csv",
                "format = csv, schema = \"iata string, name string, city string, state string,"
                    + " country string, latitude decimal(12,8), longitude decimal(12,8)\"",
                "birdstrikes.csv",
                "format = csv",
                "penguins.json",
                "format = json, rules.Sex = [oneOf(MALE, FEMALE)], rejects.path = @/rejects"));

    assertThat(
            figures(
                out.get("airports.csv"),
                "count(*)",
                "count(distinct iata)",
                "count_if(iata in ('0E0', '0E8'))",
                "max(if(iata = 'DBN', name, null))",
                "count_if(concat(name, city) like '%,%')",
                "count_if(city = 'NA')",
                "sum(latitude)"))
        .isEqualTo("3376|3376|2|W. H. \"Bud\" Barron|9|12|135077.84146143");
    Dataset<Row> strikes = out.get("birdstrikes.csv");
    assertThat(strikes.columns()).hasSize(14);
    assertThat(strikes.distinct().count()).isEqualTo(9976);
    assertThat(
            figures(
                strikes,
                "count(*)",
                "sum(bigint(`Cost Total $`))",
                "count_if(`Speed IAS in knots` is null)",
                "min(`Flight Date`)",
                "max(`Flight Date`)",
                "count_if(`Effect Amount of damage` = 'None')"))
        .isEqualTo("10000|40545276|2836|1990-01-08|2002-07-25|8939");
    JsonNode rejected = project.rejects().get(0).path("values");
    assertThat(project.rejects()).hasSize(1);
    assertThat(rejected.path("Sex").asText() + rejected.path("Species").asText())
        .isEqualTo(".Gentoo");
    assertThat(
            figures(
                out.get("penguins.json"),
                "count(*) + 1",
                "count_if(Species = 'Adelie')",
                "count_if(Species = 'Gentoo') + 1",
                "count_if(Species = 'Chinstrap')",
                "sum(`Body Mass (g)`) + " + rejected.path("Body Mass (g)").asText(),
                "count_if(`Body Mass (g)` is null)",
                "count_if(Sex = 'MALE')",
                "count_if(Sex = 'FEMALE')",
                "count_if(Sex is null)"))
        .isEqualTo("344|152|124|68|1437000|2|168|165|10");
  }

  @Test
  void avroFilesOfEveryCodecGiveTheRowsOfTheirJson() {
    Map<String, Dataset<Row>> out =
        ingest("avro", Map.of("*.avro", "format = avro", "weather.json", "format = json"));

    List<String> expected = Project.text(out.get("weather.json"));
    assertThat(figures(out.get("*.avro"), "count(*)", "sum(temp)")).isEqualTo("25|1000");
    assertThat(Project.text(out.get("*.avro")))
        .containsExactlyInAnyOrderElementsOf(
            Collections.nCopies(5, expected).stream().flatMap(List::stream).toList());
  }

  @Test
  void orcFilesGiveTheirAnswers() throws IOException {
    List<String> names =
        List.of(
            "TestOrcFile.test1",
            "TestOrcFile.testSnappy",
            "TestOrcFile.emptyFile",
            "decimal",
            "orc_index_int_string");
    Map<String, Dataset<Row>> out =
        ingest(
            "orc",
            names.stream()
                .collect(Collectors.toMap(name -> name + ".orc", name -> "format = orc")));

    for (String name : names) {
      Dataset<Row> rows = out.get(name + ".orc");
      if (name.startsWith("TestOrcFile.") && !name.endsWith("Snappy")) {
        assertThat(rows.columns()).hasSize(12);
        // The answers write bytes as a list of numbers, and a map as a list of entries.
        rows =
            rows.withColumn(
                    "bytes1",
                    expr(
                        "if(length(bytes1) = 0, array(), transform(sequence(1, length(bytes1)), i"
                            + " -> int(conv(hex(substr(bytes1, i, 1)), 16, 10))))"))
                .withColumn("map", expr("map_entries(map)"));
      }
      try (InputStream answer =
          new GZIPInputStream(Files.newInputStream(OUTSIDE.resolve("orc/" + name + ".jsn.gz")))) {
        List<String> lines =
            new String(answer.readAllBytes(), UTF_8)
                .lines()
                .filter(line -> !line.isBlank())
                .toList();
        List<String> actual =
            Project.text(
                rows.select(
                    to_json(struct(col("*")), Map.of("ignoreNullFields", "false")).as("json")));
        assertThat(normal(actual)).as(name).isEqualTo(normal(lines));
      }
    }
    assertThat(figures(out.get("decimal.orc"), "count(*)", "count(_col0)", "sum(_col0)"))
        .isEqualTo("6000|4000|1998301.09900");
  }

  @Test
  void parquetFilesGiveTheirAnswers() throws IOException {
    Map<String, String> sources = new HashMap<>();
    try (Stream<Path> files = Files.list(OUTSIDE.resolve("parquet-testing"))) {
      files
          .map(file -> file.getFileName().toString())
          .filter(name -> name.endsWith(".parquet"))
          .forEach(name -> sources.put(name, "format = parquet"));
    }
    Map<String, Dataset<Row>> all = ingest("parquet-testing", sources);
    Function<String, Dataset<Row>> out = name -> all.get(name + ".parquet");

    for (String name :
        List.of(
            "delta_binary_packed",
            "delta_byte_array",
            "delta_encoding_optional_column",
            "delta_encoding_required_column")) {
      Dataset<Row> answer =
          Project.spark()
              .read()
              .option("header", true)
              .csv(OUTSIDE + "/parquet-testing/" + name + "_expect.csv");
      assertThat(Project.text(out.apply(name)))
          .as(name)
          .isNotEmpty()
          .isEqualTo(Project.text(answer));
    }
    assertThat(Project.text(out.apply("int96_from_spark").selectExpr("unix_micros(a) m")))
        .containsExactly(
            "1704141296123456",
            "1704070800000000",
            "253402225200000000",
            "1735599600000000",
            "null",
            "9089380393200000000");
    Map.of(
            "int32_decimal",
            4,
            "byte_array_decimal",
            4,
            "int64_decimal",
            10,
            "fixed_length_decimal",
            25)
        .forEach(
            (name, precision) ->
                assertThat(
                        figures(
                            out.apply(name),
                            "count(*)",
                            "min(value)",
                            "max(value)",
                            "sum(value)",
                            "typeof(min(value))"))
                    .isEqualTo("24|1.00|24.00|300.00|decimal(" + precision + ",2)"));
    assertThat(Project.text(out.apply("alltypes_plain").select("id")))
        .containsExactly("4", "5", "6", "7", "2", "3", "0", "1");
    assertThat(
            figures(
                out.apply("alltypes_plain").where("id = 5"),
                "bigint_col",
                "double_col",
                "timestamp_col"))
        .isEqualTo("10|10.1|2009-03-01 00:01:00");
    assertNestedAnswers(out);
  }

  private static void assertNestedAnswers(Function<String, Dataset<Row>> out) {
    assertThat(Project.text(out.apply("list_columns")))
        .containsExactly(
            "[1, 2, 3]|[abc, efg, hij]", "[null, 1]|null", "[4]|[efg, null, hij, xyz]");
    assertThat(Project.text(out.apply("nested_lists.snappy")))
        .hasSize(3)
        .startsWith("[[[a, b], [c]], [null, [d]]]|1");
    assertThat(Project.text(out.apply("nested_maps.snappy").select("a")))
        .containsExactly(
            "{a -> {1 -> true, 2 -> false}}",
            "{b -> {1 -> true}}",
            "{c -> null}",
            "{d -> {}}",
            "{e -> {1 -> true}}",
            "{f -> {3 -> true, 4 -> false, 5 -> true}}");
    assertThat(Project.text(out.apply("nulls.snappy"))).isEqualTo(Collections.nCopies(8, "{null}"));
  }

  private static String figures(Dataset<Row> rows, String... expressions) {
    return Project.text(rows.selectExpr(expressions)).get(0);
  }

  /** Numbers are compared by value, and rows in any order. */
  private static List<String> normal(List<String> lines) {
    return lines.stream()
        .map(line -> World.io(() -> JSON.readTree(line)).toString())
        .map(
            json ->
                Pattern.compile("(?<=:)-?[0-9][0-9.E+-]*(?=[,}])")
                    .matcher(json)
                    .replaceAll(
                        number ->
                            new BigDecimal(number.group()).stripTrailingZeros().toPlainString()))
        .sorted()
        .toList();
  }
}
