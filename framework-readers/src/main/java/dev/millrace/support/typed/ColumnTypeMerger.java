package dev.millrace.support.typed;

import dev.millrace.spi.BadFileException;
import dev.millrace.spi.InputFile;
import dev.millrace.support.Storage;
import dev.millrace.validation.Columns;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Makes sure that files agree on each column's type, so that their union changes no value. */
final class ColumnTypeMerger {
  private static final List<Set<DataType>> WIDEN_EXACTLY =
      List.of(
          Set.of(
              DataTypes.ByteType, DataTypes.ShortType, DataTypes.IntegerType, DataTypes.LongType),
          Set.of(DataTypes.FloatType, DataTypes.DoubleType));

  private record Seen(DataType type, InputFile file) {}

  private final Map<String, Seen> seen = new HashMap<>();

  /** Throws a BadFileException if the file disagrees with an earlier one. */
  void add(InputFile file, StructType schema) {
    for (StructField field : schema.fields()) {
      add(file, field.name(), field.dataType());
    }
  }

  private void add(InputFile file, String column, DataType type) {
    if (type instanceof NullType) {
      return;
    }
    Seen first =
        seen.computeIfAbsent(column.toLowerCase(Locale.ROOT), ignored -> new Seen(type, file));
    if (!agree(first.type(), type)) {
      throw new BadFileException(
          file.uri(),
          "its column \"%s\" is %s, but %s in %s. Declare the type that you want in schema"
              .formatted(
                  column,
                  type.simpleString(),
                  first.type().simpleString(),
                  Storage.display(first.file().path())));
    }
    if (first.type() instanceof DecimalType a && type instanceof DecimalType b) {
      int scale = Math.max(a.scale(), b.scale());
      seen.put(
          column.toLowerCase(Locale.ROOT),
          new Seen(DataTypes.createDecimalType(wholeDigits(a, b) + scale, scale), first.file()));
    } else if (type instanceof StructType struct) {
      for (StructField field : struct.fields()) {
        add(file, column + "." + field.name(), field.dataType());
      }
    } else if (type instanceof ArrayType array) {
      add(file, column + "[]", array.elementType());
    } else if (type instanceof MapType map) {
      add(file, column + "[key]", map.keyType());
      add(file, column + "[value]", map.valueType());
    }
  }

  private static boolean agree(DataType one, DataType other) {
    if (one instanceof DecimalType a && other instanceof DecimalType b) {
      return wholeDigits(a, b) + Math.max(a.scale(), b.scale()) <= DecimalType.MAX_PRECISION();
    }
    return Columns.isNested(one)
        ? one.typeName().equals(other.typeName())
        : one.equals(other)
            || WIDEN_EXACTLY.stream().anyMatch(kind -> kind.containsAll(List.of(one, other)));
  }

  private static int wholeDigits(DecimalType a, DecimalType b) {
    return Math.max(a.precision() - a.scale(), b.precision() - b.scale());
  }
}
