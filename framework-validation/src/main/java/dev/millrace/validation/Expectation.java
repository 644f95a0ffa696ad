package dev.millrace.validation;

import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.not;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A SQL predicate over the row. As in a SQL constraint, a row fails only where it is false. */
public final class Expectation implements Check {
  private static final Pattern RANDOM =
      Pattern.compile(
          "(?i)\\b(randn?|random|randstr|uniform|uuid|shuffle|monotonically_increasing_id"
              + "|spark_partition_id|current_time)\\s*\\(");

  private final String name;
  private final String predicate;
  private final Set<String> reads;

  /** Throws IllegalArgumentException unless the predicate parses and always answers the same. */
  public Expectation(String name, String predicate) {
    this.name = name;
    this.predicate = predicate;
    Matcher random = RANDOM.matcher(SqlText.code(predicate));
    if (random.find()) {
      throw new IllegalArgumentException(
          random.group(1)
              + "() gives another answer each time, so a row could be both accepted and rejected."
              + " Use hash() of a key");
    }
    this.reads =
        SqlSyntax.columnsOf(
            SqlText.at(predicate, Instant.EPOCH.atZone(ZoneOffset.UTC), column -> false));
  }

  @Override
  public @Nullable String column() {
    return null;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String message() {
    return "expected " + predicate.strip().replaceAll("\\s+", " ");
  }

  @Override
  public Set<String> reads() {
    return reads;
  }

  @Override
  public Column fails(StructType schema, ZonedDateTime runTime) {
    return not(
        expr(SqlText.at(predicate, runTime, column -> Columns.find(schema, column).isPresent())));
  }
}
