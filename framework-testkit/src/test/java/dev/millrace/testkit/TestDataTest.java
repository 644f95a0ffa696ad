package dev.millrace.testkit;

import static dev.millrace.testkit.RowsAssert.assertRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TestDataTest {
  private enum Size {
    SMALL
  }

  private record Place(String town) {}

  private record Order(
      long id,
      Integer count,
      BigDecimal amount,
      LocalDate day,
      Instant at,
      Size size,
      List<Place> stops,
      Map<String, Double> shares) {}

  private record Tree(List<Tree> children) {}

  @Test
  void tableHasTheTypesOfItsHeaderAndTellsNullFromText() {
    Dataset<Row> rows =
        TestData.table(
            """
            id long | `full name` | at timestamp        | tags array<int>
            1       | " a|""b"    | 2024-03-01 10:00:00 | [1, 2]
            2       | "null"      |                     | null
            3       | ""          | null                | []
            """);

    assertThat(rows.toJSON().collectAsList())
        .containsExactly(
            "{\"id\":1,\"full name\":\""
                + " a|\\\"b\",\"at\":\"2024-03-01T10:00:00.000Z\",\"tags\":[1,2]}",
            "{\"id\":2,\"full name\":\"null\"}",
            "{\"id\":3,\"full name\":\"\",\"tags\":[]}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "| a | b |\n|---|:--:|\n| x | |\n",
        "+---+----+\r\n|  a|   b|\r\n+---+----+\r\n|  x|NULL|\r\n+---+----+\r\n",
        "\n\ta|b\n\n\tx|\n",
        "|a|b|\n|-|:-:|\n|x||"
      })
  void markdownAndWhatShowPrintsAreTablesToo(String text) {
    assertThat(TestData.table(text).toJSON().collectAsList()).containsExactly("{\"a\":\"x\"}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "a int\\n1.5; Row 1 of the table has a = 1.5: not an int",
        "a | b\\n1; Row 1 of the table has 1 cell, and its header 2",
        "a struct<name:string>\\n{\"nmae\":1}; there is no field",
        "first name\\nx; Put backticks around",
        "\\n; has no header"
      })
  void mistakeInATableIsNamed(String text, String message) {
    assertThatThrownBy(() -> TestData.table(text.replace("\\n", "\n")))
        .hasMessageContaining(message);
  }

  @Test
  void dashesBelowTheFirstRowAreData() {
    assertThat(TestData.table("a\nx\n---").count()).isEqualTo(2);
  }

  @Test
  void recordsBecomeRowsWithTheirComponentsAsColumns() {
    Order order =
        new Order(
            1,
            null,
            new BigDecimal("2.50"),
            LocalDate.of(2024, 3, 1),
            Instant.parse("2024-03-01T10:00:00Z"),
            Size.SMALL,
            List.of(new Place("York")),
            Map.of("a", 0.5));

    assertRows(TestData.records(order))
        .haveSchema(
            "id long, count int, amount decimal(38,18), day date, at timestamp, size string, stops"
                + " array<struct<town:string>>, shares map<string,double>")
        .are(
            """
            id | count | amount | day        | at               | size  | stops             | shares
            1  | null  | 2.5    | 2024-03-01 | 2024-03-01 10:00 | SMALL | [{"town":"York"}] | {"a":0.5}
            """);
    assertRows(TestData.records(Place.class, List.of())).haveSchema("town string").areNone();
    assertThatThrownBy(() -> TestData.records(new Tree(List.of())))
        .hasMessageContaining("No column can hold");
  }
}
