package dev.millrace.internal.config;

import com.typesafe.config.ConfigObject;
import dev.millrace.spi.FileReader;
import dev.millrace.spi.Option;
import dev.millrace.spi.Settings;
import dev.millrace.validation.SqlSyntax;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * One entry of {@code sources}.
 *
 * @param schema the declared columns, if any
 * @param addColumns those of {@code _file} and {@code _line} that its rows get
 */
public record SourceConfig(
    String name,
    FileSelection files,
    FileReader.Reading reading,
    Optional<StructType> schema,
    List<String> addColumns,
    ValidationConfig validation,
    Shape shape) {

  /** The column with a row's file. */
  public static final String FILE_COLUMN = "_file";

  /** The column with a row's line. */
  public static final String LINE_COLUMN = "_line";

  private static final Option<StructType> SCHEMA = FileReader.SCHEMA.map(SourceConfig::schema);
  private static final Option<List<String>> ADD_COLUMNS =
      Option.strings("addColumns", "Any of _file and _line.")
          .map(SourceConfig::added)
          .orElse(List.of());
  private static final Option<ConfigObject> SPARK_OPTIONS =
      Block.option("options", "Options in the spelling of Spark's reader.");

  static Optional<SourceConfig> read(
      String name,
      Block block,
      Formats<FileReader> formats,
      Locations locations,
      Timing timing,
      ZoneId zone) {
    Optional<StructType> schema = block.find(SCHEMA);
    List<String> added = block.get(ADD_COLUMNS);
    FileSelection files = FileSelection.read(block, locations, timing, zone);
    ValidationConfig validation =
        ValidationConfig.read(
            block, schema.map(own -> withAdded(own, added)).orElse(null), locations);
    Shape shape = Shape.read(block);
    Optional<FileReader.Reading> reading =
        formats
            .of(block)
            .map(format -> format.configure(settings(block, format), schema.orElse(null), zone));
    block.finish();
    return reading.map(it -> new SourceConfig(name, files, it, schema, added, validation, shape));
  }

  /** The columns followed by those of {@code addColumns}. */
  public static StructType withAdded(StructType schema, List<String> added) {
    StructType all = schema;
    for (String column : added) {
      all = all.add(column, column.equals(FILE_COLUMN) ? DataTypes.StringType : DataTypes.LongType);
    }
    return all;
  }

  private static Settings settings(Block block, FileReader format) {
    return format.sparkSpellings().isEmpty()
        ? block
        : new SparkSpelling(block, block.child(SPARK_OPTIONS), format.sparkSpellings());
  }

  private static StructType schema(List<String> parts) {
    StructType schema = SqlSyntax.schema(String.join(",", parts));
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (StructField field : schema.fields()) {
      if (!names.add(field.name())) {
        throw new IllegalArgumentException("the column \"" + field.name() + "\" is declared twice");
      }
      if (!field.nullable() || field.dataType().catalogString().matches(".*\\b(var)?char\\(.*")) {
        throw new IllegalArgumentException(
            "\"%s\" has a constraint in its type. Declare a plain type, and use the rules notNull and maxLength"
                .formatted(field.name()));
      }
    }
    return schema;
  }

  private static List<String> added(List<String> columns) {
    if (!Set.of(FILE_COLUMN, LINE_COLUMN).containsAll(columns)) {
      throw new IllegalArgumentException("expected _file, _line or both");
    }
    return columns.stream().distinct().toList();
  }
}
