package dev.millrace.support.spark;

import static java.util.Objects.requireNonNullElse;

import dev.millrace.MillraceException;
import dev.millrace.spi.ConnectorContext;
import dev.millrace.spi.Option;
import dev.millrace.spi.Settings;
import dev.millrace.spi.Variables;
import dev.millrace.support.text.FailureMessages;
import dev.millrace.validation.Problem;
import dev.millrace.validation.TextStyle;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A source that reads all of a table of Spark's, or the part that a condition selects. */
public final class WholeSparkTableSource {
  public static final Option<String> WHERE =
      Option.string("where", "The rows to read, as a condition in Spark's SQL.");

  private final Optional<String> where;
  private final @Nullable StructType declared;
  private final TextStyle style;

  public WholeSparkTableSource(
      Settings settings, @Nullable StructType declared, ConnectorContext context) {
    this.where = settings.find(WHERE);
    this.declared = declared;
    this.style = TextStyle.in(context.zone());
  }

  /** The wanted rows and columns of another session's table, for the application's own. */
  public Dataset<Row> of(
      Dataset<Row> table, String title, SparkSession main, Map<String, String> variables) {
    StructType own = table.schema();
    SchemaConformer conforming = new SchemaConformer(own, requireNonNullElse(declared, own), style);
    Dataset<Row> rows = table;
    try {
      if (where.isPresent()) {
        rows = table.where(Variables.fillSql(where.get(), variables));
      }
    } catch (Exception e) {
      throw new MillraceException(
          "Cannot read %s (%s). Correct where.".formatted(title, FailureMessages.describe(e)), e);
    }
    rows = conforming.applyToTable(rows, Problem.none(), title);
    return table.sparkSession().equals(main)
        ? rows
        : main.createDataFrame(rows.javaRDD(), rows.schema());
  }
}
