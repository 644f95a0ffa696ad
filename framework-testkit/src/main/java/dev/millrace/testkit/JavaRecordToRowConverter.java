package dev.millrace.testkit;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.ClassUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Java records as rows. */
final class JavaRecordToRowConverter {
  private static final Map<Class<?>, DataType> TYPES =
      Map.ofEntries(
          Map.entry(String.class, DataTypes.StringType),
          Map.entry(Boolean.class, DataTypes.BooleanType),
          Map.entry(Byte.class, DataTypes.ByteType),
          Map.entry(Short.class, DataTypes.ShortType),
          Map.entry(Integer.class, DataTypes.IntegerType),
          Map.entry(Long.class, DataTypes.LongType),
          Map.entry(Float.class, DataTypes.FloatType),
          Map.entry(Double.class, DataTypes.DoubleType),
          Map.entry(BigDecimal.class, DataTypes.createDecimalType(38, 18)),
          Map.entry(LocalDate.class, DataTypes.DateType),
          Map.entry(Instant.class, DataTypes.TimestampType),
          Map.entry(LocalDateTime.class, DataTypes.TimestampNTZType),
          Map.entry(byte[].class, DataTypes.BinaryType));

  private JavaRecordToRowConverter() {}

  static Dataset<Row> of(Class<?> type, List<? extends Record> records) {
    StructType schema = (StructType) type(type, List.of());
    return SparkExtension.session()
        .createDataFrame(records.stream().map(JavaRecordToRowConverter::row).toList(), schema);
  }

  private static DataType type(Type type, List<Type> outer) {
    if (type instanceof ParameterizedType generic && generic.getRawType() instanceof Class<?> raw) {
      Type[] of = generic.getActualTypeArguments();
      if (Collection.class.isAssignableFrom(raw)) {
        return DataTypes.createArrayType(type(of[0], outer));
      }
      if (Map.class.isAssignableFrom(raw)) {
        return DataTypes.createMapType(type(of[0], outer), type(of[1], outer));
      }
    }
    if (type instanceof Class<?> record && record.isRecord() && !outer.contains(type)) {
      List<Type> inside = Stream.concat(outer.stream(), Stream.of(type)).toList();
      StructType fields = new StructType();
      for (RecordComponent part : record.getRecordComponents()) {
        fields = fields.add(part.getName(), type(part.getGenericType(), inside));
      }
      return fields;
    }
    DataType plain =
        type instanceof Class<?> simple
            ? TYPES.get(simple.isEnum() ? String.class : ClassUtils.primitiveToWrapper(simple))
            : null;
    if (plain == null) {
      throw new IllegalArgumentException(
          "No column can hold a %s here. Use another type, or TestData.table."
              .formatted(type.getTypeName()));
    }
    return plain;
  }

  private static Row row(Record record) {
    List<@Nullable Object> values = new ArrayList<>();
    try {
      for (RecordComponent part : record.getClass().getRecordComponents()) {
        part.getAccessor().setAccessible(true);
        values.add(value(part.getAccessor().invoke(record)));
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("Cannot read " + record.getClass().getName(), e);
    }
    return RowFactory.create(values.toArray());
  }

  private static @Nullable Object value(@Nullable Object value) {
    if (value instanceof Record record) {
      return row(record);
    }
    if (value instanceof Collection<?> items) {
      return items.stream().map(JavaRecordToRowConverter::value).toArray();
    }
    if (value instanceof Map<?, ?> entries) {
      Map<@Nullable Object, @Nullable Object> converted = new LinkedHashMap<>();
      entries.forEach((key, item) -> converted.put(value(key), value(item)));
      return converted;
    }
    return value instanceof Enum<?> constant ? constant.name() : value;
  }
}
