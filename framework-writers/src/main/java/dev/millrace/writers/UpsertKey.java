package dev.millrace.writers;

import static org.apache.spark.sql.functions.col;

import dev.millrace.MillraceException;
import dev.millrace.spi.Option;
import dev.millrace.spi.Settings;
import dev.millrace.spi.output.WriteMode;
import dev.millrace.validation.Columns;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/**
 * Which rows of an output are versions of one another.
 *
 * @param key empty unless the mode is upsert
 */
public record UpsertKey(List<String> key, @Nullable String latestBy) {
  public static final Option<List<String>> KEY =
      Option.strings("key", "The columns that identify a row in an upsert.").orElse(List.of());
  public static final Option<String> LATEST_BY =
      Option.string("latestBy", "The column whose greatest value wins among rows with one key.");
  public static final Option<WriteMode> MODE =
      Option.choice("mode", WriteMode.class, "What happens to the rows that are there.")
          .orElse(WriteMode.APPEND);

  private static final String RANK = "__millrace_rank";

  /** Records a problem if the keys do not suit the mode. */
  public static UpsertKey read(Settings settings, WriteMode mode) {
    List<String> key = settings.get(KEY);
    Optional<String> latestBy = settings.find(LATEST_BY);
    if (mode == WriteMode.UPSERT ? key.isEmpty() : !key.isEmpty() || latestBy.isPresent()) {
      settings.refuse(
          MODE,
          mode == WriteMode.UPSERT
              ? "upsert needs key. Name the columns that identify a row"
              : "key and latestBy need mode = upsert. Set that, or remove them");
    }
    return new UpsertKey(key, latestBy.orElse(null));
  }

  public Column[] keyColumns() {
    return key.stream().map(Columns::named).toArray(Column[]::new);
  }

  public boolean hasNullKey(Dataset<Row> rows) {
    return !rows.where(Stream.of(keyColumns()).map(Column::isNull).reduce(Column::or).orElseThrow())
        .isEmpty();
  }

  public boolean hasRepeatedKey(Dataset<Row> rows) {
    return !rows.groupBy(keyColumns())
        .agg(functions.count(functions.lit(1)).as("__rows"))
        .where("__rows > 1")
        .isEmpty();
  }

  /** The rows, less those of which they hold a later version. */
  public Dataset<Row> latest(Dataset<Row> rows, String target) {
    for (String column : Stream.concat(key.stream(), Stream.ofNullable(latestBy)).toList()) {
      if (Columns.find(rows.schema(), column).isEmpty()) {
        throw new MillraceException(
            "The rows for %s have no column \"%s\". Correct key or latestBy."
                .formatted(target, column));
      }
    }
    if (latestBy == null) {
      return rows;
    }
    Column rank =
        functions
            .rank()
            .over(
                Window.partitionBy(keyColumns())
                    .orderBy(Columns.named(latestBy).desc_nulls_last()));
    return rows.withColumn(RANK, rank).where(col(RANK).equalTo(1)).drop(RANK);
  }
}
