package dev.millrace.readers.parquet;

import static java.util.Objects.requireNonNull;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import dev.millrace.validation.Columns;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Decodes the values of {@link UnsupportedParquetType}s in a column, at any depth. */
record ParquetColumnConverter(Map<Integer, UnsupportedParquetType> byLeaf) {
  /** How many of Parquet's columns of values a type has. */
  static int leaves(DataType type) {
    if (type instanceof StructType struct) {
      return Arrays.stream(struct.fields()).mapToInt(field -> leaves(field.dataType())).sum();
    }
    if (type instanceof MapType map) {
      return leaves(map.keyType()) + leaves(map.valueType());
    }
    return type instanceof ArrayType array ? leaves(array.elementType()) : 1;
  }

  /** Whether a value whose first leaf has this index needs decoding. */
  boolean areIn(DataType type, int leaf) {
    return IntStream.range(leaf, leaf + leaves(type)).anyMatch(byLeaf::containsKey);
  }

  /**
   * The value, with one of the forms that {@link ParquetValueConverter} has for each foreign type
   * inside it.
   */
  Column decode(
      Column stored,
      DataType type,
      int leaf,
      Function<ParquetValueConverter.Decoded, Column> form) {
    if (!areIn(type, leaf)) {
      return stored;
    }
    if (type instanceof StructType struct) {
      List<Column> fields = new ArrayList<>();
      int next = leaf;
      for (StructField field : struct.fields()) {
        fields.add(
            inner(stored.getField(field.name()), field.dataType(), next, form).as(field.name()));
        next += leaves(field.dataType());
      }
      return when(stored.isNotNull(), functions.struct(fields.toArray(Column[]::new)));
    }
    if (type instanceof ArrayType array) {
      return functions.transform(
          stored, (Column element) -> inner(element, array.elementType(), leaf, form));
    }
    if (type instanceof MapType map) {
      return functions.map_from_arrays(
          decode(functions.map_keys(stored), DataTypes.createArrayType(map.keyType()), leaf, form),
          decode(
              functions.map_values(stored),
              DataTypes.createArrayType(map.valueType()),
              leaf + leaves(map.keyType()),
              form));
    }
    return form.apply(ParquetValueConverter.decode(requireNonNull(byLeaf.get(leaf)), stored));
  }

  /** True where a time inside the value has digits below a microsecond. */
  Column inexact(Column stored, DataType type, int leaf) {
    if (!areIn(type, leaf)) {
      return lit(false);
    }
    if (type instanceof StructType struct) {
      Column any = lit(false);
      int next = leaf;
      for (StructField field : struct.fields()) {
        any = any.or(inexact(stored.getField(field.name()), field.dataType(), next));
        next += leaves(field.dataType());
      }
      return any;
    }
    if (type instanceof ArrayType array) {
      return functions.exists(
          stored, (Column element) -> inexact(element, array.elementType(), leaf));
    }
    if (type instanceof MapType map) {
      return inexact(functions.map_keys(stored), DataTypes.createArrayType(map.keyType()), leaf)
          .or(
              inexact(
                  functions.map_values(stored),
                  DataTypes.createArrayType(map.valueType()),
                  leaf + leaves(map.keyType())));
    }
    return ParquetValueConverter.decode(requireNonNull(byLeaf.get(leaf)), stored).inexact();
  }

  /** No file can hold the null type inside another type, so there it is a string. */
  private Column inner(
      Column stored,
      DataType type,
      int leaf,
      Function<ParquetValueConverter.Decoded, Column> form) {
    UnsupportedParquetType foreign = Columns.isNested(type) ? null : byLeaf.get(leaf);
    return foreign != null && foreign.kind() == UnsupportedParquetType.Kind.NULL
        ? lit(null).cast(DataTypes.StringType)
        : decode(stored, type, leaf, form);
  }
}
