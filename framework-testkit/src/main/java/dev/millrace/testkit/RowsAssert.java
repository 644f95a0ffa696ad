package dev.millrace.testkit;

import static java.util.stream.Collectors.joining;

import dev.millrace.validation.SparkSqlParsing;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.opentest4j.AssertionFailedError;

/**
 * Assertions on a DataFrame. A failure shows the rows that differ.
 *
 * <pre>
 * assertRows(result).within(0.001).are("""
 *     id | share
 *     1  | 0.333
 *     """);
 * </pre>
 *
 * <p>Columns match by name, in any order, and must have the same types. Rows match in any order,
 * unless {@link #inOrder} is asked for.
 */
public final class RowsAssert {
  private final Dataset<Row> actual;
  private BigDecimal tolerance = BigDecimal.ZERO;
  private boolean ordered;
  private String subject = "The rows differ";

  private RowsAssert(Dataset<Row> actual) {
    this.actual = actual;
  }

  /** Starts an assertion. */
  public static RowsAssert assertRows(Dataset<Row> actual) {
    return new RowsAssert(actual);
  }

  /** Lets floats, doubles and decimals differ by this much, nested ones too. */
  public RowsAssert within(double difference) {
    if (!(difference >= 0) || Double.isInfinite(difference)) {
      throw new IllegalArgumentException("The tolerance is " + difference + ". Give 0 or more.");
    }
    tolerance = BigDecimal.valueOf(difference);
    return this;
  }

  /** Makes the order of the rows count. */
  public RowsAssert inOrder() {
    ordered = true;
    return this;
  }

  /** Asserts the names, types and order of the columns, given as in "id long, name string". */
  public RowsAssert haveSchema(String ddl) {
    List<String> wanted = columns(SparkSqlParsing.schema(ddl));
    if (!wanted.equals(columns(actual.schema()))) {
      throw otherColumns(wanted);
    }
    return this;
  }

  /**
   * Asserts the rows of a {@link TestData#table}. A column that names no type has the actual one.
   */
  public void are(String table) {
    are(TextTableParser.parse(table).rows(actual.schema()));
  }

  /** Asserts the rows of another DataFrame. */
  public void are(Dataset<Row> expected) {
    List<String> wanted = columns(expected.schema());
    if (!wanted.stream()
        .sorted()
        .toList()
        .equals(columns(actual.schema()).stream().sorted().toList())) {
      throw otherColumns(wanted);
    }
    // By position, because a join may give two columns of one name.
    List<String> found = new ArrayList<>(columns(actual.schema()));
    List<Integer> positions = new ArrayList<>();
    for (String column : wanted) {
      positions.add(found.indexOf(column));
      found.set(found.indexOf(column), "");
    }
    RowDiff diff = new RowDiff(expected, actual, positions);
    Optional<String> difference = ordered ? diff.inOrder(tolerance) : diff.inAnyOrder(tolerance);
    if (difference.isPresent()) {
      throw new AssertionFailedError(subject + ": " + difference.get());
    }
  }

  /** Asserts that there are no rows. */
  public void areNone() {
    if (actual.columns().length > 0 || !actual.isEmpty()) {
      are(actual.limit(0));
    }
  }

  RowsAssert about(String what) {
    subject = what;
    return this;
  }

  private AssertionFailedError otherColumns(List<String> wanted) {
    List<String> found = columns(actual.schema());
    String lines =
        Stream.concat(
                wanted.stream().filter(it -> !found.contains(it)).map(it -> "\n- " + it),
                found.stream().filter(it -> !wanted.contains(it)).map(it -> "\n+ " + it))
            .collect(joining());
    return new AssertionFailedError(
        subject
            + (lines.isEmpty()
                ? ": the columns are " + String.join(", ", found)
                : ": columns are missing (-) or unexpected (+)" + lines),
        String.join("\n", wanted),
        String.join("\n", found));
  }

  /** Whether a column may be null is left out: Spark's idea of that changes with every step. */
  private static List<String> columns(StructType schema) {
    return Arrays.stream(schema.fields())
        .map(it -> it.name() + " " + it.dataType().catalogString())
        .toList();
  }
}
