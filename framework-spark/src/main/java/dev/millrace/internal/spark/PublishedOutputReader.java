package dev.millrace.internal.spark;

import static org.apache.spark.sql.functions.lit;

import dev.millrace.InvalidConfigException;
import dev.millrace.internal.catalyst.analysis.MaskedColumnLineage;
import dev.millrace.internal.config.OutputSpec;
import dev.millrace.internal.run.LoadedWorkflow;
import dev.millrace.spi.output.OutputConnection;
import dev.millrace.validation.ColumnMasks;
import dev.millrace.validation.Columns;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Reads back what a workflow has published in a folder. */
public final class PublishedOutputReader {
  private static final String HIDDEN = "***";

  private final LoadedWorkflow workflow;
  private final OutputConnection.PublishedRows published;
  private final List<OutputColumnMaskHistory.Entry> laterMasks;

  /** The output must be one that {@link Output#canBeReadBack}. */
  public PublishedOutputReader(LoadedWorkflow workflow, OutputSpec output) throws IOException {
    this.workflow = workflow;
    OutputConnection connection = workflow.outputs().connection(output.name());
    this.published =
        connection
            .readBack(connection.folder(Map.of()).orElseThrow())
            .orElseThrow(
                () ->
                    new InvalidConfigException(
                        "Output \"%s\" has no rows yet. Run the workflow first."
                            .formatted(output.name())));
    this.laterMasks =
        new OutputColumnMaskHistory(workflow.config(), output).addedSince(published.masks());
  }

  /** Whether some of the rows were written without a mask that the config has today. */
  public boolean lacksMasks() {
    return !laterMasks.isEmpty();
  }

  /** The rows as the output has them. */
  public Dataset<Row> read(SparkSession spark) {
    return published.rows().apply(spark);
  }

  /**
   * The rows with the masks that they lack.
   *
   * @param result the dataset that the output is written from, with its whole plan
   */
  public Dataset<Row> readMasked(Dataset<Row> result) {
    Dataset<Row> rows = read(result.sparkSession());
    for (OutputColumnMaskHistory.Entry mask : laterMasks) {
      ColumnMasks masks =
          mask.source()
              .validation()
              .masks()
              .masks(
                  mask.source().name(),
                  new StructType(),
                  false,
                  workflow.storage().configuration());
      Map<String, Set<MaskedColumnLineage.Origin>> origins =
          MaskedColumnLineage.of(result, mask.column()::equalsIgnoreCase);
      rows =
          rows.select(
              Arrays.stream(rows.schema().fields())
                  .map(field -> shown(field, origins, mask.column(), masks).as(field.name()))
                  .toArray(Column[]::new));
    }
    return rows;
  }

  /** A column that today's result does not have is taken to be what its name says. */
  private static Column shown(
      StructField field,
      Map<String, Set<MaskedColumnLineage.Origin>> origins,
      String masked,
      ColumnMasks masks) {
    Set<MaskedColumnLineage.Origin> from = origins.get(field.name());
    if (from != null && from.stream().anyMatch(origin -> !origin.copied())) {
      return lit(HIDDEN);
    }
    boolean isCopy = from == null ? field.name().equalsIgnoreCase(masked) : !from.isEmpty();
    return isCopy ? masks.applyIfClear(masked, field) : Columns.named(field.name());
  }
}
