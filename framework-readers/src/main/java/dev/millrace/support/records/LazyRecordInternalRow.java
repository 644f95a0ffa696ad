package dev.millrace.support.records;

import static java.util.Objects.requireNonNull;

import dev.millrace.validation.Columns;
import dev.millrace.validation.Problem;
import dev.millrace.validation.ValueParser;
import java.io.IOException;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A reader's current record as a Spark row. A value is fetched when Spark first asks for it, so an
 * accepted row never pays for its raw text, nor any row for a string that nothing uses.
 */
final class LazyRecordInternalRow extends GenericInternalRow {
  private static final GenericArrayData NO_PROBLEMS = new GenericArrayData(new Object[0]);

  private final transient RecordReader reader;
  private final transient IntSupplier file;
  private final int columns;

  /** The file is the value of {@link Columns#FILE}. */
  LazyRecordInternalRow(RecordReader reader, IntSupplier file, int columns) {
    super(columns + 4);
    this.reader = reader;
    this.file = file;
    this.columns = columns;
  }

  static StructType schema(StructType data) {
    return data.asNullable()
        .add(Columns.FILE, DataTypes.IntegerType, false)
        .add(Columns.LINE, DataTypes.LongType, false)
        .add(Columns.RAW, DataTypes.StringType, false)
        .add(Columns.PROBLEMS, Problem.LIST, false);
  }

  RecordReader reader() {
    return reader;
  }

  boolean advance() throws IOException {

    return reader.next();
  }

  /**
   * This and the typed getters are spelled out so that each call of generated code can be inlined.
   */
  @Override
  public boolean isNullAt(int ordinal) {
    return ordinal < columns && reader.isNull(ordinal);
  }

  @Override
  public int getInt(int ordinal) {
    return ordinal < columns ? (int) whole(ordinal) : file.getAsInt();
  }

  @Override
  public long getLong(int ordinal) {
    return ordinal < columns ? whole(ordinal) : reader.line();
  }

  @Override
  public @Nullable UTF8String getUTF8String(int ordinal) {
    return ordinal < columns
        ? (UTF8String) reader.value(ordinal)
        : UTF8String.fromString(reader.raw());
  }

  @Override
  public @Nullable Decimal getDecimal(int ordinal, int precision, int scale) {
    return (Decimal) reader.value(ordinal);
  }

  @Override
  public @Nullable ArrayData getArray(int ordinal) {
    return ordinal < columns ? (ArrayData) reader.value(ordinal) : problems();
  }

  @Override
  public @Nullable Object genericGet(int ordinal) {
    if (ordinal < columns) {
      return reader.value(ordinal);
    }
    return switch (ordinal - columns) {
      case 0 -> (Object) file.getAsInt();
      case 1 -> (Object) reader.line();
      case 2 -> UTF8String.fromString(reader.raw());
      default -> problems();
    };
  }

  private long whole(int column) {
    long plain = reader.plain(column);
    return plain != ValueParser.NOT_PLAIN
        ? plain
        : ((Number) requireNonNull(reader.value(column))).longValue();
  }

  private GenericArrayData problems() {
    List<Problem> problems = reader.problems();
    return problems.isEmpty()
        ? NO_PROBLEMS
        : new GenericArrayData(problems.stream().map(LazyRecordInternalRow::row).toArray());
  }

  private static InternalRow row(Problem problem) {
    return new GenericInternalRow(
        Stream.of(problem.column(), problem.rule(), problem.message(), problem.text())
            .map(UTF8String::fromString)
            .toArray());
  }
}
