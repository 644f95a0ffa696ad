package dev.millrace.internal.spark;

import static java.util.Objects.requireNonNull;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import dev.millrace.internal.config.Datasets;
import dev.millrace.internal.config.OutputConfig;
import dev.millrace.internal.files.Manifest;
import dev.millrace.internal.files.Mark;
import dev.millrace.internal.files.Staging;
import dev.millrace.internal.files.Stamp;
import dev.millrace.internal.files.Target;
import dev.millrace.internal.run.Delivery;
import dev.millrace.internal.run.Plan;
import dev.millrace.internal.run.Workflow;
import dev.millrace.internal.state.Json;
import dev.millrace.support.Storage;
import dev.millrace.validation.Masks;
import dev.millrace.validation.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** Turns the staged files of an output that cannot be published into rejects. */
public final class Diversion {

  private Diversion() {}

  /**
   * Stages the rows of the files as rejects.
   *
   * @param files staged data files of the manifest, at least one
   */
  public static Manifest stage(
      Workflow workflow,
      SparkSession spark,
      OutputConfig output,
      Manifest manifest,
      List<Manifest.Move> files,
      Stamp stamp)
      throws IOException {
    Storage storage = workflow.storage();
    Mark.Layout layout = layout(storage, manifest);
    StructType schema = (StructType) DataType.fromJson(layout.schema());
    Manifest.Move first = files.get(0);
    Path staged = manifest.resolve(first.from());
    for (int i = 0; i <= layout.partitionBy().size(); i++) {
      staged = staged.getParent();
    }
    // Publishing moves files, so what is still in the staging folder is what was not published.
    Dataset<Row> rows =
        output
            .writing()
            .readBack(spark, schema, Stager.destination(storage, staged, layout.partitionBy()));
    return asRejects(workflow, output.name(), rows, stamp);
  }

  /** Stages as rejects the rows that a server has not been sent. */
  public static Manifest stage(
      Workflow workflow, SparkSession spark, Delivery delivery, long sent, Stamp stamp)
      throws IOException {
    List<Dataset<Row>> unsent = new ArrayList<>();
    long skipped = sent;
    for (URI file : delivery.files()) {
      Dataset<Row> rows =
          spark.read().option("__globPaths__", "false").parquet(new Path(file).toString());
      unsent.add(rows.filter(col("_metadata.row_index").geq(skipped)));
      skipped -= rows.count();
    }
    return asRejects(
        workflow, delivery.name(), unsent.stream().reduce(Dataset::union).orElseThrow(), stamp);
  }

  private static Manifest asRejects(
      Workflow workflow, String output, Dataset<Row> rows, Stamp stamp) throws IOException {
    Storage storage = workflow.storage();
    String name = output + Datasets.DIVERTED;
    Staging staging =
        new Target(storage, workflow.defaultRejects(name)).stage(Plan.rejectsOf(name), stamp);
    Column problems =
        Problem.where(
            lit(true),
            null,
            "diverted",
            lit("output \"" + output + "\" could not be published"),
            lit(null));
    RejectFiles files =
        new RejectFiles(
            storage,
            staging.folder().toUri(),
            name,
            stamp.run(),
            0,
            Provenance.COMPUTED,
            Masks.NONE);
    Tally written =
        new Sieve(SourceRows.withBookkeeping(rows), lit(true), problems, files).finish();
    return staging.seal(written.files(), UnaryOperator.identity(), List.of(), null);
  }

  private static Mark.Layout layout(Storage storage, Manifest manifest) throws IOException {
    Path file = manifest.resolve(manifest.done().from());
    try (InputStream in = storage.open(file)) {
      return requireNonNull(
          Json.parse(in.readAllBytes(), Mark.class, Storage.display(file)).layout());
    }
  }
}
