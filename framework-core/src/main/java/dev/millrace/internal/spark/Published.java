package dev.millrace.internal.spark;

import dev.millrace.InvalidConfigException;
import dev.millrace.internal.config.OutputConfig;
import dev.millrace.internal.files.Mark;
import dev.millrace.internal.files.Target;
import dev.millrace.internal.run.Workflow;
import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** Reads back what a workflow has published in a folder. */
public final class Published {
  private Published() {}

  public static Dataset<Row> read(Workflow workflow, OutputConfig output, SparkSession spark)
      throws IOException {
    Path folder = workflow.storage().qualify(output.path());
    Mark.Layout layout =
        new Target(workflow.storage(), folder)
            .latestMark(workflow.name())
            .map(Mark::layout)
            .orElseThrow(
                () ->
                    new InvalidConfigException(
                        "Output \"%s\" has no rows yet. Run the workflow first."
                            .formatted(output.name())));
    return output
        .writing()
        .readBack(
            spark,
            (StructType) DataType.fromJson(layout.schema()),
            Stager.destination(workflow.storage(), folder, layout.partitionBy()));
  }
}
