package dev.millrace.testkit;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** Small DataFrames for tests, in the session of {@link SparkExtension}. */
public final class TestData {
  private TestData() {}

  /**
   * A table of text, with bars between its cells:
   *
   * <pre>
   * id long | name | day date
   * 1       | Ada  | 2024-03-01
   * 2       | null | null
   * </pre>
   *
   * <p>A column with no type is a string. An empty cell or {@code null} is null. Double quotes keep
   * spaces, bars and the word null as text. Arrays, maps and structs are written as JSON. A rule
   * under the header, borders and outer bars are passed over, so Markdown and the output of {@code
   * show()} serve too.
   *
   * @throws IllegalArgumentException if a cell does not fit its type exactly
   */
  public static Dataset<Row> table(String text) {
    return TextTableParser.parse(text).rows(new StructType());
  }

  /**
   * One row for each Java record, with a column for each component. A {@code BigDecimal} is a
   * {@code decimal(38,18)}, an {@code Instant} a timestamp, and an enum its name.
   */
  public static Dataset<Row> records(Record first, Record... more) {
    return JavaRecordToRowConverter.of(
        first.getClass(), Stream.concat(Stream.of(first), Arrays.stream(more)).toList());
  }

  /** The same from a list, which may be empty. */
  public static <R extends Record> Dataset<Row> records(Class<R> type, List<R> records) {
    return JavaRecordToRowConverter.of(type, records);
  }
}
