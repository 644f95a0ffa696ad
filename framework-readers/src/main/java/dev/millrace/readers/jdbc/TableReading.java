package dev.millrace.readers.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.apache.spark.sql.functions.col;

import dev.millrace.MillraceException;
import dev.millrace.spi.Place;
import dev.millrace.spi.TableSource;
import dev.millrace.support.Words;
import dev.millrace.support.jdbc.Session;
import dev.millrace.support.typed.Conforming;
import dev.millrace.validation.ColumnNames;
import dev.millrace.validation.Columns;
import dev.millrace.validation.TextStyle;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * One source's table or query.
 *
 * @param declared null if the source has the table's own columns
 * @param wasBoolean whether earlier runs have delivered a column as a boolean
 */
record TableReading(
    Selection selection,
    Optional<Rising> rising,
    Division division,
    @Nullable StructType declared,
    int fetchSize,
    ZoneId zone,
    Predicate<String> wasBoolean)
    implements TableSource.Connection {
  @Override
  public TableSource.Connection keepingBooleans(Predicate<String> earlier) {
    return new TableReading(selection, rising, division, declared, fetchSize, zone, earlier);
  }

  @Override
  public Place place() {
    return selection.place();
  }

  @Override
  public boolean mayRead(Place other) {
    return TableSource.Connection.super.mayRead(other) || selection.names(other);
  }

  @Override
  public String describe() {
    return selection.describe();
  }

  @Override
  public Optional<TableSource.Progress> progress() {
    return rising.map(it -> it);
  }

  @Override
  public TableSource.Scan read(
      SparkSession spark, TableSource.Span span, Map<String, String> variables) {
    return selection.with(
        variables,
        rows -> {
          Condition all =
              rising.isPresent() ? rising.get().within(rows, span) : new Condition(rows.from());
          List<Condition> parts = division.of(rows, all, spark.sparkContext().defaultParallelism());
          if (parts.size() == 1 || rows.session().product() != Session.Product.POSTGRESQL) {
            return new TableSource.Scan(frame(spark, rows, parts, null), () -> {});
          }
          // A row that is changed meanwhile could otherwise be in two parts, or in none.
          Session holder = rows.database().connect();
          try {
            return new TableSource.Scan(
                frame(spark, rows, parts, holder.shareSnapshot()), () -> Fetching.close(holder));
          } catch (SQLException | RuntimeException e) {
            Fetching.close(holder);
            throw e;
          }
        });
  }

  private Dataset<Row> frame(
      SparkSession spark, Selection.Rows rows, List<Condition> parts, @Nullable String snapshot) {
    List<String> names = rows.columns().stream().map(Session.Column::name).toList();
    if (names.stream().map(name -> name.toLowerCase(Locale.ROOT)).distinct().count()
        < names.size()) {
      throw new MillraceException(
          "Cannot read %s: two of its columns have the same name. Rename one with AS in a query."
              .formatted(describe()));
    }
    int[] bound =
        declared == null
            ? IntStream.range(0, names.size()).toArray()
            : new ColumnNames(names).bind(List.of(declared.fieldNames()));
    StructType fetched = new StructType();
    StructType natural = new StructType();
    List<Stored> kinds = new ArrayList<>();
    for (int i = 0; i < bound.length; i++) {
      if (bound[i] < 0) {
        throw new MillraceException(
            "Cannot read %s: it has no column \"%s\", but %s. Correct schema."
                .formatted(
                    describe(), requireNonNull(declared).fieldNames()[i], Words.some(names)));
      }
      Session.Column column = rows.columns().get(bound[i]);
      Stored kind =
          kindOf(rows.session(), column, declared == null ? null : declared.fields()[i].dataType());
      kinds.add(kind);
      fetched = fetched.add(column.name(), kind.fetched(column));
      natural = natural.add(column.name(), kind.natural(column));
    }
    return new Conforming(fetched, requireNonNullElse(declared, natural), TextStyle.in(zone))
        .applyToTable(
            new Fetching(
                    rows.database(),
                    describe(),
                    fetched,
                    List.of(requireNonNullElse(declared, natural).fieldNames()),
                    kinds,
                    fetchSize,
                    snapshot)
                .rows(spark, parts),
            col(Columns.PROBLEMS),
            describe());
  }

  /** What a schema wants as text is taken as the database writes it, so that any value fits. */
  private Stored kindOf(Session session, Session.Column column, @Nullable DataType wanted) {
    Stored kind = Stored.of(session.product(), column);
    if (kind == Stored.LOCAL_TIME && wanted instanceof TimestampType) {
      return Stored.LOCAL_TEXT;
    }
    if (kind == Stored.TINY) {
      return wanted instanceof BooleanType || (wanted == null && wasBoolean.test(column.name()))
          ? Stored.FLAG
          : kind;
    }
    if (kind == Stored.FLAG && (wanted instanceof NumericType || wanted instanceof StringType)) {
      return Stored.TINY;
    }
    return wanted instanceof StringType ? kind.asText() : kind;
  }
}
