package dev.millrace.readers.parquet;

import java.io.Serializable;
import java.util.Optional;
import java.util.Set;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.Type;

/**
 * A type of Parquet's that Spark refuses, or reads with a loss. Spark is shown such a column as
 * plain numbers or bytes, which {@link ParquetValueConverter} then decodes.
 *
 * @param scale the decimals of a decimal, or of a time's second
 */
record UnsupportedParquetType(Kind kind, int scale) implements Serializable {
  private static final int MAX_PRECISION = 38;

  /** Types that each supported Spark reads. Newer ones may read more. */
  private static final Set<String> KNOWN =
      Set.of("STRING", "ENUM", "DECIMAL", "DATE", "TIMESTAMP", "INTEGER", "JSON", "BSON");

  enum Kind {
    /** Nanoseconds since 1970 in UTC. */
    INSTANT_NANOS,
    /** The same with no zone. */
    LOCAL_NANOS,
    INT96,
    TIME,
    UUID,
    FLOAT16,
    NULL,
    WIDE_DECIMAL,
    INTERVAL,
    /** A type such as GEOMETRY, whose stored bytes are its value. */
    OTHER
  }

  /** None for a column that Spark reads exactly. */
  static Optional<UnsupportedParquetType> of(SchemaElement column) {
    String name = nameOf(column);
    return Optional.ofNullable(
        switch (name) {
          case "" ->
              column.getType() == Type.INT96 ? new UnsupportedParquetType(Kind.INT96, 0) : null;
          case "TIMESTAMP" ->
              decimalsOf(column.getLogicalType().getTIMESTAMP().getUnit()) < 9
                  ? null
                  : new UnsupportedParquetType(
                      column.getLogicalType().getTIMESTAMP().isIsAdjustedToUTC()
                          ? Kind.INSTANT_NANOS
                          : Kind.LOCAL_NANOS,
                      0);
          case "TIME" ->
              new UnsupportedParquetType(
                  Kind.TIME, decimalsOf(column.getLogicalType().getTIME().getUnit()));
          case "TIME_MILLIS" -> new UnsupportedParquetType(Kind.TIME, 3);
          case "TIME_MICROS" -> new UnsupportedParquetType(Kind.TIME, 6);
          case "DECIMAL" ->
              column.getPrecision() > MAX_PRECISION
                  ? new UnsupportedParquetType(Kind.WIDE_DECIMAL, column.getScale())
                  : null;
          case "UUID", "FLOAT16", "INTERVAL" -> new UnsupportedParquetType(Kind.valueOf(name), 0);
          case "UNKNOWN" -> new UnsupportedParquetType(Kind.NULL, 0);
          default ->
              column.isSetLogicalType() && !KNOWN.contains(name)
                  ? new UnsupportedParquetType(Kind.OTHER, 0)
                  : null;
        });
  }

  /** Reads what {@link #text} has written. */
  static UnsupportedParquetType parse(String text) {
    String[] parts = text.split(":", 2);
    return new UnsupportedParquetType(Kind.valueOf(parts[0]), Integer.parseInt(parts[1]));
  }

  String text() {
    return kind + ":" + scale;
  }

  private static String nameOf(SchemaElement column) {
    // Writers give an interval both this older name, and the newer one of the null type.
    if (!column.isSetLogicalType() || column.getConverted_type() == ConvertedType.INTERVAL) {
      return column.isSetConverted_type() ? column.getConverted_type().name() : "";
    }
    LogicalType._Fields type = column.getLogicalType().getSetField();
    // The library of Spark 3.5 does not know the types that were added later.
    return type != null ? type.name() : column.getType_length() == 2 ? "FLOAT16" : "OTHER";
  }

  private static int decimalsOf(TimeUnit unit) {
    return unit.isSetMILLIS() ? 3 : unit.isSetMICROS() ? 6 : 9;
  }
}
