package dev.millrace.testkit;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * One value of a row, in a form that compares by content.
 *
 * @param shape the value with each fraction left out
 * @param fractions its floats, doubles and decimals, in order
 */
record RowAssertionValue(@Nullable Object shape, List<Number> fractions) {
  private enum Hole {
    FRACTION
  }

  /** Any value that Spark collects, a whole row too. */
  static RowAssertionValue of(@Nullable Object value) {
    List<Number> fractions = new ArrayList<>();
    return new RowAssertionValue(shape(value, fractions), fractions);
  }

  /** Whether the shapes are equal, and no two fractions further apart than the tolerance. */
  boolean matches(RowAssertionValue other, BigDecimal tolerance) {
    return Objects.equals(shape, other.shape)
        && IntStream.range(0, fractions.size())
            .allMatch(
                i ->
                    exact(fractions.get(i))
                            .subtract(exact(other.fractions.get(i)))
                            .abs()
                            .compareTo(tolerance)
                        <= 0);
  }

  private static BigDecimal exact(Number number) {
    return number instanceof BigDecimal decimal ? decimal : new BigDecimal(number.toString());
  }

  private static @Nullable Object shape(@Nullable Object value, List<Number> fractions) {
    if (value instanceof Row row) {
      return IntStream.range(0, row.size()).mapToObj(i -> shape(row.get(i), fractions)).toList();
    }
    if (value instanceof scala.collection.Iterable<?> many) {
      List<@Nullable Object> items = new ArrayList<>();
      many.foreach(items::add);
      if (value instanceof scala.collection.Map<?, ?>) {
        items.sort(
            Comparator.comparing(entry -> String.valueOf(of(((scala.Tuple2<?, ?>) entry)._1()))));
      }
      return items.stream().map(item -> shape(item, fractions)).toList();
    }
    if (value instanceof scala.Tuple2<?, ?> entry) {
      return Arrays.asList(shape(entry._1(), fractions), shape(entry._2(), fractions));
    }
    boolean binary = value instanceof Double || value instanceof Float;
    if (value instanceof Number number
        && (value instanceof BigDecimal || (binary && Double.isFinite(number.doubleValue())))) {
      fractions.add(number instanceof BigDecimal decimal ? decimal.stripTrailingZeros() : number);
      return Hole.FRACTION;
    }
    return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value;
  }
}
