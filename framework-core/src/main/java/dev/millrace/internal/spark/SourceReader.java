package dev.millrace.internal.spark;

import dev.millrace.RunReport;
import dev.millrace.internal.config.Origin;
import dev.millrace.internal.config.SourceConfig;
import dev.millrace.internal.files.Slice;
import dev.millrace.internal.run.Plan;
import dev.millrace.spi.FileReader;
import dev.millrace.spi.Range;
import dev.millrace.spi.Source;
import dev.millrace.validation.Columns;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** Reads and validates one attempt's sources. */
final class SourceReader {
  private final SparkEngine.Context context;
  private final Plan plan;
  private final Validator validator;
  private final Blame blame;
  private final Map<String, String> schemas;
  private final List<String> notes = new ArrayList<>();

  /** The schemas are those that the last decision remembers. */
  SourceReader(
      SparkEngine.Context context,
      Plan plan,
      Validator validator,
      Blame blame,
      Map<String, String> schemas) {
    this.context = context;
    this.plan = plan;
    this.validator = validator;
    this.blame = blame;
    this.schemas = new TreeMap<>(schemas);
  }

  /** The columns that each source has, or last had. */
  Map<String, String> schemas() {
    return schemas;
  }

  List<String> notes() {
    return notes;
  }

  /**
   * Adds a source's datasets to the frames.
   *
   * @param counted false if an earlier run has counted these same rows, and kept their rejects
   */
  void read(SourceConfig source, Frames frames, boolean counted) {
    context.listener().step(context.config().name(), "validating " + source.name());
    Validator into = counted ? validator : validator.offTheRecord();
    Validator.Validated validated =
        blame.on(
            "Cannot read source \"" + source.name() + "\"",
            () ->
                source.origin() instanceof Origin.InTopic topic
                    ? records(source, topic.connection(), into, frames)
                    : files(source, ((Origin.InFiles) source.origin()).reading(), into, frames));
    frames.add(source.name(), validated, source.shape());
    RunReport.Counts counts = into.counts().get(into.counts().size() - 1);
    // Only after a first run can starting over repeat no row.
    if (plan.id() == 1
        && source.origin().incremental()
        && counts.read() > 0
        && counts.accepted() == 0) {
      notes.add(
          "source %1$s: every row was rejected. If its %2$s or schema is wrong, mend that, and use \"millrace state move %1$s --drop\" to read it all again"
              .formatted(source.name(), counts.offsets() == null ? "format" : "valueFormat"));
    }
  }

  private Validator.Validated files(
      SourceConfig source, FileReader.Reading reading, Validator into, Frames frames) {
    SparkSession spark = context.sparks().get();
    Slice slice = plan.slice(source.name());
    Optional<StructType> remembered =
        Optional.ofNullable(schemas.get(source.name()))
            .map(json -> (StructType) DataType.fromJson(json));
    SourceRows rows = new SourceRows(source, reading, slice, context.zone());
    FileReader.Scan scan =
        slice.files().isEmpty()
            ? rows.empty(spark, remembered)
            : rows.read(spark, context.storage(), remembered);
    schemas.put(source.name(), Columns.data(scan.rows().schema()).json());
    Validator.Validated validated =
        into.validate(
            source.name(), source.validation(), scan.rows(), Provenance.of(slice), frames);
    scan.unreadColumns()
        .get()
        .forEach(
            (column, file) -> noteUnread(source, column, slice.files().get(file.index()).name()));
    return validated;
  }

  private Validator.Validated records(
      SourceConfig source, Source.Connection connection, Validator into, Frames frames) {
    Map<Integer, Range> ranges = plan.offsets(source.name());
    Source.Scan scan = connection.read(context.sparks().get(), ranges);
    Validator.Validated validated =
        into.validate(
            source.name(),
            source.validation(),
            scan.rows(),
            Provenance.of(connection.topic(), ranges),
            frames);
    scan.unreadColumns()
        .get()
        .forEach(column -> noteUnread(source, column, "topic " + connection.topic()));
    return validated;
  }

  private void noteUnread(SourceConfig source, String column, String place) {
    notes.add(
        "source %s: column \"%s\" of %s is not in the schema, and was not read"
            .formatted(source.name(), column, place));
  }
}
