package dev.millrace.internal.config;

import com.typesafe.config.ConfigObject;
import dev.millrace.spi.FileReader;
import dev.millrace.spi.Format;
import dev.millrace.spi.Option;
import dev.millrace.spi.Settings;
import dev.millrace.spi.Source;
import dev.millrace.spi.TableSource;
import dev.millrace.support.Login;
import dev.millrace.support.records.RecordReading;
import dev.millrace.validation.AvroColumns;
import dev.millrace.validation.Columns;
import dev.millrace.validation.SqlSyntax;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * One entry of {@code sources}.
 *
 * @param schema the declared columns, if any
 * @param added the columns of {@code addColumns}
 */
public record SourceConfig(
    String name,
    Origin origin,
    Optional<StructType> schema,
    StructType added,
    ValidationConfig validation,
    Shape shape) {
  /** The column with a row's file. */
  public static final String FILE_COLUMN = "_file";

  private static final StructType OF_FILES =
      new StructType().add(FILE_COLUMN, DataTypes.StringType).add("_line", DataTypes.LongType);
  private static final Option<StructType> SCHEMA = FileReader.SCHEMA.map(SourceConfig::schema);
  private static final Option<List<String>> ADD_COLUMNS =
      Option.strings("addColumns", "Columns that say where each row came from, such as _file.");
  private static final Option<ConfigObject> SPARK_OPTIONS =
      Block.option("options", "Options in the spelling of Spark's reader.");

  static Optional<SourceConfig> read(String name, Block block, Formats formats, Scope scope) {
    Optional<StructType> schema = block.find(SCHEMA);
    Optional<Format> format = formats.of(block);
    StructType addable = format.orElse(null) instanceof Source topic ? topic.addable() : OF_FILES;
    StructType added =
        format.orElse(null) instanceof TableSource
            ? new StructType()
            : block.find(ADD_COLUMNS.map(names -> added(names, addable))).orElse(new StructType());
    StructType all = schema.map(own -> Columns.concat(own, added)).orElse(null);
    ValidationConfig validation =
        ValidationConfig.read(block, all, MaskConfig.read(block, all), scope);
    Shape shape = Shape.read(block);
    ZoneId zone = scope.app().timeZone();
    Optional<Origin> origin;
    if (Formats.isUnknownKind(block, format)) {
      return Optional.empty();
    }
    if (format.orElse(null) instanceof Source topic) {
      OffsetSelection offsets = OffsetSelection.read(block, zone);
      origin =
          topic
              .configure(block, schema.orElse(null), added, scope.site(name, topic, block))
              .map(connection -> new Origin.InTopic(offsets, connection));
    } else if (format.orElse(null) instanceof TableSource table) {
      origin =
          Origin.InTable.read(
              block, table.configure(block, schema.orElse(null), scope.site(name, table, block)));
    } else {
      FileSelection files = FileSelection.read(block, scope);
      Optional<Login> login = Login.find(block);
      origin =
          format
              .map(FileReader.class::cast)
              .map(it -> it.configure(settings(block, it), schema.orElse(null), zone))
              .map(
                  reading ->
                      new Origin.InFiles(files, validation.masks().guard(block, reading), login));
    }
    block.finish();
    return origin.map(it -> new SourceConfig(name, it, schema, added, validation, shape));
  }

  /** Whether it reads files that Millrace parses itself, record by record. */
  public boolean hasRecords() {
    return origin instanceof Origin.InFiles files && files.reading() instanceof RecordReading;
  }

  /** Whether a dataset is one of its own, or one of its parts'. */
  public boolean gives(String dataset) {
    return Datasets.isOf(name, dataset)
        || parts().stream().anyMatch(part -> Datasets.isOf(name + "_" + part.name(), dataset));
  }

  /** What its format says of the further datasets that it gives. */
  List<TableSource.Part> parts() {
    return origin instanceof Origin.InTable table ? table.connection().parts() : List.of();
  }

  /** One of those as a source. Rules, masks and shape are for the source itself. */
  SourceConfig of(TableSource.Part part) {
    return new SourceConfig(
        name + "_" + part.name(),
        new Origin.InTable(part.connection(), Optional.empty()),
        Optional.empty(),
        new StructType(),
        new ValidationConfig(
            List.of(),
            validation.maxRejected(),
            Optional.empty(),
            Optional.empty(),
            Optional.empty(),
            MaskConfig.NONE),
        Shape.AS_IT_COMES);
  }

  private static Settings settings(Block block, FileReader format) {
    return format.sparkSpellings().isEmpty()
        ? block
        : new SparkSpelling(block, block.child(SPARK_OPTIONS), format.sparkSpellings());
  }

  private static StructType schema(List<String> parts) {
    String text = String.join(",", parts);
    StructType schema = AvroColumns.isMeant(text) ? AvroColumns.of(text) : SqlSyntax.schema(text);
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

  private static StructType added(List<String> names, StructType addable) {
    Supplier<IllegalArgumentException> unknown =
        () ->
            new IllegalArgumentException(
                "expected any of " + String.join(", ", addable.fieldNames()));
    return new StructType(
        names.stream()
            .map(name -> Columns.find(addable, name).orElseThrow(unknown))
            .distinct()
            .toArray(StructField[]::new));
  }
}
