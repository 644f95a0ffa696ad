package dev.millrace.internal.spark;

import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.functions.when;

import dev.millrace.internal.catalyst.rejects.DatasetOrigin;
import dev.millrace.internal.catalyst.rejects.DatasetRejectStagingFiles;
import dev.millrace.internal.catalyst.stream.DroppedLateRows;
import dev.millrace.internal.catalyst.stream.WorkflowStreamingQueries;
import dev.millrace.internal.config.CacheAndRepartition;
import dev.millrace.internal.config.DatasetNameRegistry;
import dev.millrace.internal.config.SourceSpec;
import dev.millrace.internal.config.TransactionConfig;
import dev.millrace.internal.config.ValidationConfig;
import dev.millrace.internal.config.WatermarkConfig;
import dev.millrace.internal.config.WorkflowConfig;
import dev.millrace.validation.ColumnMasks;
import dev.millrace.validation.Columns;
import dev.millrace.validation.Problem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the rows that one run's queries have dropped as late among the rejects. The queries are fed
 * numbered rows and report the numbers, so only a run that has late rows reads its input again.
 */
final class LateRowRejecter {
  private static final String RULE = "late";

  private final WorkflowConfig config;
  private final DatasetValidator validator;
  private final DatasetRegistry registry;

  LateRowRejecter(WorkflowConfig config, DatasetValidator validator, DatasetRegistry registry) {
    this.config = config;
    this.validator = validator;
    this.registry = registry;
  }

  /** The run's rows of a dataset, as the queries are fed them. */
  Dataset<Row> rowsToFeed(String dataset) {
    Optional<ValidatedDataset> validation = validator.find(dataset);
    if (validation.isEmpty()) {
      return registry.unshuffled(dataset);
    }
    Dataset<Row> rows = WorkflowStreamingQueries.numbered(validation.get().accepted());
    // A feed's tasks cannot compute a shuffle.
    return repartitionOf(dataset).map(rows::repartition).map(registry::freeze).orElse(rows);
  }

  /** Stages each late row once, however many of the results have dropped it. */
  void stage(Map<String, DroppedLateRows> byResult) {
    for (String dataset : config.validations().keySet()) {
      validator.find(dataset).ifPresent(it -> stageFedRows(dataset, it, byResult));
    }
    stageComputedRows(byResult);
  }

  private void stageFedRows(
      String dataset, ValidatedDataset validation, Map<String, DroppedLateRows> byResult) {
    List<Column> droppedBy = new ArrayList<>();
    byResult.forEach(
        (result, late) ->
            late.numbersIn(dataset)
                .map(numbers -> (UDF1<Long, Boolean>) numbers::contains)
                .map(
                    contains ->
                        udf(contains, DataTypes.BooleanType)
                            .apply(WorkflowStreamingQueries.rowNumber()))
                .ifPresent(dropped -> droppedBy.add(when(dropped, result))));
    if (droppedBy.isEmpty()) {
      return;
    }
    Column[] results = droppedBy.toArray(Column[]::new);
    String column =
        Optional.ofNullable(config.validations().get(dataset))
            .flatMap(ValidationConfig::watermark)
            .map(WatermarkConfig::column)
            .orElse(null);
    validation.stageLate(
        WorkflowStreamingQueries.numbered(validation.acceptedAsRead())
            .where(functions.coalesce(results).isNotNull())
            .withColumn(Columns.PROBLEMS, problems(column, functions.concat_ws(", ", results)))
            .drop(WorkflowStreamingQueries.rowNumber()),
        validation.files());
  }

  /** These have no file or line. Their values come from rows that are masked already. */
  private void stageComputedRows(Map<String, DroppedLateRows> byResult) {
    // Equal rows can be several: the n-th of them is a reject of each result that dropped n or
    // more.
    Map<Map.Entry<DroppedLateRows.Computed, Integer>, List<String>> droppedBy =
        new LinkedHashMap<>();
    byResult.forEach(
        (result, late) -> {
          Map<DroppedLateRows.Computed, Integer> seen = new HashMap<>();
          for (DroppedLateRows.Computed row : late.computed()) {
            droppedBy
                .computeIfAbsent(
                    Map.entry(row, seen.merge(row, 1, Integer::sum)), it -> new ArrayList<>())
                .add(result);
          }
        });
    Map<Batch, List<Row>> batches = new LinkedHashMap<>();
    droppedBy.forEach(
        (key, results) -> {
          DroppedLateRows.Computed row = key.getKey();
          batches
              .computeIfAbsent(
                  new Batch(row.dataset(), row.columns(), results), it -> new ArrayList<>())
              .add(RowFactory.create(row.values().toArray()));
        });
    batches.forEach(this::stageComputedRows);
  }

  /** What the computed rows in one file of rejects have in common. */
  private record Batch(String dataset, List<String> columns, List<String> results) {}

  private void stageComputedRows(Batch batch, List<Row> rows) {
    ValidatedDataset validation = validationFor(batch.dataset());
    DatasetRejectStagingFiles own = validation.files();
    Dataset<Row> texts =
        validation
            .acceptedAsRead()
            .sparkSession()
            .createDataFrame(rows, Columns.strings(batch.columns()));
    validation.stageLate(
        Columns.withBookkeeping(texts)
            .withColumn(Columns.PROBLEMS, problems(null, lit(String.join(", ", batch.results())))),
        new DatasetRejectStagingFiles(
            own.storage(),
            own.folder(),
            own.dataset(),
            own.run(),
            own.rework(),
            DatasetOrigin.COMPUTED,
            ColumnMasks.NONE));
  }

  /**
   * The validation of a fed dataset, or else of one that it is made from. A replay has none for the
   * sources that it does not replay, but those give it no rows.
   */
  private ValidatedDataset validationFor(String fed) {
    return Stream.concat(validatedAmong(fed), config.validations().keySet().stream())
        .flatMap(it -> validator.find(it).stream())
        .findFirst()
        .orElseThrow();
  }

  private Stream<String> validatedAmong(String dataset) {
    return Stream.concat(
        config.validations().keySet().stream().filter(it -> DatasetNameRegistry.isOf(it, dataset)),
        config.transactions().stream()
            .filter(it -> it.name().equals(dataset))
            .flatMap(it -> it.inputs().stream())
            .flatMap(this::validatedAmong));
  }

  private Optional<Integer> repartitionOf(String dataset) {
    return Stream.concat(
            config.sources().stream()
                .filter(it -> it.name().equals(dataset))
                .map(SourceSpec::shape),
            config.transactions().stream()
                .filter(it -> it.name().equals(dataset))
                .map(TransactionConfig::shape))
        .findFirst()
        .flatMap(CacheAndRepartition::repartition);
  }

  private static Column problems(@Nullable String column, Column results) {
    return Problem.where(
        lit(true),
        column,
        RULE,
        functions.concat(lit("behind the watermark, and left out of "), results),
        lit(null));
  }
}
