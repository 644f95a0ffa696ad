package dev.millrace.internal.spark;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.size;

import dev.millrace.MillraceException;
import dev.millrace.internal.config.OutputSpec;
import dev.millrace.internal.run.RunPlan;
import dev.millrace.spi.output.OutputPartitionsToReplace;
import dev.millrace.validation.Columns;
import dev.millrace.validation.LosslessColumnCast;
import dev.millrace.validation.Misfit;
import dev.millrace.validation.TextStyle;
import dev.millrace.validation.ValueParser;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The partitions of a plan, compared in the types of one output's columns. */
final class OutputPartitionValueMatcher implements OutputPartitionsToReplace {
  private final OutputSpec output;
  private final StructType schema;
  private final List<Map<String, String>> folders;
  private final TextStyle inputStyle;
  private final TextStyle outputStyle;
  private final Set<Map<String, Object>> read = new HashSet<>();

  private OutputPartitionValueMatcher(
      SparkEngine.Context context, RunPlan plan, OutputSpec output, StructType schema) {
    this.output = output;
    this.schema = schema;
    this.folders = plan.partitions();
    this.outputStyle = TextStyle.in(context.zone());
    this.inputStyle =
        context.config().sources().stream()
            .filter(source -> output.incrementalSources().contains(source.name()))
            .flatMap(source -> source.source().style().stream())
            .findFirst()
            .orElse(outputStyle);
    folders.forEach(values -> read.add(typed(values, inputStyle)));
  }

  /** None unless the output replaces by partition or by key, from sources that read partitions. */
  static Optional<OutputPartitionsToReplace> of(
      SparkEngine.Context context, RunPlan plan, OutputSpec output, StructType schema) {
    return plan.partitions().isEmpty()
            || !context.config().followsPartitions(output)
            || output.replacesBy().isEmpty()
        ? Optional.empty()
        : Optional.of(new OutputPartitionValueMatcher(context, plan, output, schema));
  }

  @Override
  public Set<String> columns() {
    return folders.get(0).keySet();
  }

  @Override
  public boolean contains(Map<String, String> values) {
    return read.contains(typed(values, outputStyle));
  }

  @Override
  public boolean areAllAmong(List<Map<String, String>> written) {
    return written.stream()
        .map(values -> typed(values, outputStyle))
        .collect(Collectors.toSet())
        .containsAll(read);
  }

  @Override
  public void require(Map<String, String> values) {
    if (!contains(values)) {
      throw new MillraceException(
          "Output \"%s\" has rows for %s, which is not among the partitions that were read, so they would replace rows that this run has not seen. Keep the folders' values in %s, or set incremental = false."
              .formatted(
                  output.name(),
                  values.entrySet().stream()
                      .map(it -> it.getKey() + "=" + it.getValue() + "/")
                      .collect(joining()),
                  String.join(", ", columns())));
    }
  }

  @Override
  public void require(Dataset<Row> rows) {
    List<StructField> fields = fields();
    Column[] texts =
        fields.stream()
            .map(it -> Columns.named(it.name()).cast(DataTypes.StringType))
            .toArray(Column[]::new);
    // Each partition has at most two spellings, null and empty, so any further row was not read.
    for (Row row : rows.select(texts).distinct().takeAsList(2 * folders.size() + 1)) {
      Map<String, String> values = new TreeMap<>();
      for (int i = 0; i < texts.length; i++) {
        values.put(
            fields.get(i).name().toLowerCase(Locale.ROOT),
            requireNonNullElse(row.getString(i), ""));
      }
      require(values);
    }
  }

  @Override
  public Dataset<Row> asRows(SparkSession spark) {
    Dataset<Row> rows = spark.range(0, folders.size(), 1, 1).toDF();
    List<Column> values = new ArrayList<>();
    for (StructField field : fields()) {
      String column = field.name().toLowerCase(Locale.ROOT);
      List<Optional<String>> texts =
          folders.stream()
              .map(it -> Optional.ofNullable(it.get(column)).filter(StringUtils::isNotEmpty))
              .toList();
      LosslessColumnCast value =
          LosslessColumnCast.ofLookup(
              col("id").cast(DataTypes.IntegerType), texts, field, inputStyle);
      rows = rows.where(size(value.problems()).equalTo(0));
      values.add(value.value().as(field.name()));
    }
    return rows.select(values.toArray(Column[]::new));
  }

  private List<StructField> fields() {
    return columns().stream().flatMap(column -> Columns.find(schema, column).stream()).toList();
  }

  /** Input and output may spell a value differently, as in month=01 and month=1. */
  private Map<String, Object> typed(Map<String, String> texts, TextStyle style) {
    Map<String, Object> values = new HashMap<>(texts);
    texts.forEach(
        (column, text) -> {
          try {
            Columns.find(schema, column)
                .flatMap(field -> ValueParser.of(field.dataType(), style))
                .ifPresent(parser -> values.put(column, parser.parse(text)));
          } catch (Misfit e) {
            values.put(column, text);
          }
        });
    return values;
  }
}
