package dev.millrace.internal.spark;

import static org.apache.spark.sql.functions.lit;

import dev.millrace.MillraceException;
import dev.millrace.RunReport;
import dev.millrace.internal.config.Outlet;
import dev.millrace.internal.config.OutputConfig;
import dev.millrace.internal.config.SinkConfig;
import dev.millrace.internal.files.Manifest;
import dev.millrace.internal.files.Mark;
import dev.millrace.internal.files.Staging;
import dev.millrace.internal.files.Stamp;
import dev.millrace.internal.files.Target;
import dev.millrace.internal.run.Delivery;
import dev.millrace.spi.FileWriter;
import dev.millrace.spi.Sink;
import dev.millrace.spi.TableWriter;
import dev.millrace.spi.Values;
import dev.millrace.support.Counter;
import dev.millrace.support.Storage;
import dev.millrace.support.Words;
import dev.millrace.validation.Columns;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructType;

/**
 * Writes each output's rows into its staging folder, audits them, and lists what publishing will
 * do.
 */
final class Stager {
  /** For files that the driver reads once, a row group at a time. */
  private static final Map<String, String> READ_ONCE =
      Map.of(
          "parquet.enable.dictionary", "false", "parquet.block.size", Integer.toString(16 << 20));

  private final Storage storage;
  private final Stamp stamp;
  private final Consumer<String> notes;

  private final List<Manifest> manifests = new ArrayList<>();
  private final List<Delivery> deliveries = new ArrayList<>();
  private final List<RunReport.Output> reports = new ArrayList<>();

  Stager(Storage storage, Stamp stamp, Consumer<String> notes) {
    this.storage = storage;
    this.stamp = stamp;
    this.notes = notes;
  }

  /** Where and how a writer must write. */
  static FileWriter.Destination destination(
      Storage storage, Path folder, List<String> partitionBy) {
    Map<String, String> options = new HashMap<>(storage.writeOptions(folder));
    // Version 2 would leave the files of a task attempt that failed while committing.
    options.put("mapreduce.fileoutputcommitter.algorithm.version", "1");
    options.put("__globPaths__", "false");
    return new FileWriter.Destination(folder.toString(), partitionBy, options);
  }

  List<Manifest> manifests() {
    return manifests;
  }

  List<Delivery> deliveries() {
    return deliveries;
  }

  List<RunReport.Output> reports() {
    return reports;
  }

  void stage(Outlet output, Dataset<Row> result, Path folder) throws IOException {
    reports.add(
        output instanceof SinkConfig sink
            ? forServer(sink, result, folder)
            : asFiles((OutputConfig) output, result, folder));
  }

  private RunReport.Output forServer(SinkConfig output, Dataset<Row> result, Path folder)
      throws IOException {
    Sink.Connection server = output.connection();
    Staging staging = new Target(storage, folder).stage(output.name(), stamp);
    Map<String, String> options = destination(storage, staging.folder(), List.of()).options();
    Counter counter = new Counter(result.sparkSession());
    if (!result.schema().isEmpty()) {
      counter
          .filter(server.prepare(distribute(output, result, List.of())), lit(true))
          .write()
          .format("parquet")
          .options(options)
          .options(READ_ONCE)
          .save(staging.folder().toString());
    }
    long rows = counter.value();
    if (rows > 0 || (server.mode() == Sink.Mode.REPLACE && !result.schema().isEmpty())) {
      List<String> files = staging.files();
      requireSeen(output, files, "stateDir");
      Sink.Receipt whole = new Sink.Receipt(stamp.stateId(), stamp.sequence(), stamp.run(), rows);
      List<URI> kept = staging.keep(files);
      Map<String, String> target =
          server.load(
              whole,
              () ->
                  result
                      .sparkSession()
                      .read()
                      .options(options)
                      .parquet(
                          kept.stream()
                              .map(file -> new Path(file).toString())
                              .toArray(String[]::new)));
      deliveries.add(new Delivery(output.name(), target, whole, kept));
    }
    return new RunReport.Output(
        output.name(), server.describe(server.target()), Values.label(server.mode()), rows, 0);
  }

  private RunReport.Output asFiles(OutputConfig output, Dataset<Row> result, Path folder)
      throws IOException {
    if (result.schema().isEmpty() && result.isEmpty()) {
      return report(output, folder, 0, 0);
    }
    Target target = new Target(storage, folder);
    Optional<Mark.Layout> earlier = target.latestMark(stamp.workflow()).map(Mark::layout);
    OutputLayout layout =
        output
            .table()
            .map(table -> OutputLayout.of(output, table, folder, result))
            .orElseGet(() -> OutputLayout.of(output, folder, earlier));
    Dataset<Row> rows = layout.conform(result);
    List<String> partitionBy = layout.partitionBy(rows.schema());
    Staging staging = target.stage(output.name(), stamp);
    FileWriter.Destination destination = destination(storage, staging.folder(), partitionBy);

    Counter counter = new Counter(rows.sparkSession());
    output
        .writing()
        .write(counter.filter(distribute(output, rows, partitionBy), lit(true)), destination)
        .forEach(note -> notes.accept("output " + output.name() + ": " + note));
    long written = counter.value();
    List<String> files = staging.files();
    audit(output, rows, destination, written, files);

    // A file with no rows is worth having only where it alone tells readers the schema.
    boolean changesNothing =
        written == 0
            && output.mode() != OutputConfig.Mode.REPLACE
            && (earlier.isPresent()
                || files.isEmpty()
                || Arrays.stream(result.schema().fields())
                    .anyMatch(field -> field.dataType() instanceof NullType));
    Optional<Manifest> manifest =
        changesNothing
            ? Optional.empty()
            : Optional.of(
                staging.seal(
                    files,
                    name ->
                        output.filePrefix() + stamp.run() + "-" + name.replaceFirst("^part-", ""),
                    staging.replacedBy(files, output.mode()),
                    new Mark.Layout(output.format(), partitionBy, rows.schema().json())));
    int added = manifest.map(it -> it.adds().size()).orElse(0);
    manifest
        .map(
            it ->
                output.table().map(table -> admitted(it, table, output, rows.schema())).orElse(it))
        .ifPresent(manifests::add);
    return report(output, folder, written, added);
  }

  private static Manifest admitted(
      Manifest manifest, TableWriter.Table table, OutputConfig output, StructType schema) {
    table.admit(schema, manifest.partitions(), output.mode() == OutputConfig.Mode.REPLACE);
    return manifest.asTable(table.name());
  }

  private static RunReport.Output report(OutputConfig output, Path folder, long rows, int files) {
    return new RunReport.Output(
        output.name(),
        output.table().map(it -> "table " + it.name() + " in ").orElse("")
            + Storage.display(folder),
        Values.label(output.mode()),
        rows,
        files);
  }

  private static Dataset<Row> distribute(
      Outlet output, Dataset<Row> rows, List<String> partitionBy) {
    Column[] keys = partitionBy.stream().map(Columns::named).toArray(Column[]::new);
    return output
        .spread()
        .repartition()
        .map(count -> keys.length == 0 ? rows.repartition(count) : rows.repartition(count, keys))
        .or(() -> output.spread().coalesce().map(rows::coalesce))
        .orElse(rows);
  }

  private static void audit(
      OutputConfig output,
      Dataset<Row> rows,
      FileWriter.Destination destination,
      long written,
      List<String> files) {
    if (written > 0) {
      requireSeen(output, files, "its path");
    }
    if (output.verifyCounts() && written > 0) {
      long found =
          output.writing().readBack(rows.sparkSession(), rows.schema(), destination).count();
      if (found != written) {
        throw new MillraceException(
            "Output \"%s\" was given %s, but its files hold %s. Check its options, which must let the files be read back."
                .formatted(output.name(), Words.count(written, "row"), Words.number(found)));
      }
    }
  }

  private static void requireSeen(Outlet output, List<String> files, String key) {
    if (files.isEmpty()) {
      throw new MillraceException(
          "The executors wrote output \"%s\", but the driver sees no files. Set %s to a file system that all machines share."
              .formatted(output.name(), key));
    }
  }
}
