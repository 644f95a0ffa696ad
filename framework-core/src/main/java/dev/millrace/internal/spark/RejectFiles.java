package dev.millrace.internal.spark;

import static java.util.Objects.requireNonNullElse;
import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.col;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.MinimalPrettyPrinter;
import dev.millrace.RunReport;
import dev.millrace.support.Parcels;
import dev.millrace.support.Storage;
import dev.millrace.validation.Columns;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Writes rejected rows as JSON Lines. Each task attempt writes a file of its own and reports it, so
 * only the files of successful attempts are ever published.
 *
 * @param folder where the files go
 */
record RejectFiles(Storage storage, URI folder, String dataset, long run, Provenance from)
    implements Serializable {
  private static final int MAX_REASONS = 100;
  private static final String SUFFIX = ".jsonl";
  private static final String SCHEMA =
      "run long, file string, line long, raw string, values map<string,string>, errors"
          + " array<struct<column:string,rule:string,message:string>>";

  /** Files of rejects, with the number of rows in them and the commonest reasons. */
  record Written(List<String> files, long rows, List<RunReport.Reason> reasons)
      implements Serializable {
    static final Written NONE = new Written(List.of(), 0, List.of());
  }

  /** Whether a file in a folder of rejects is one of this dataset's. */
  static boolean isOf(String dataset, String file) {
    return file.matches(
        Pattern.quote(dataset) + "-[0-9]+-[0-9]{5,}-[0-9a-f-]{36}" + Pattern.quote(SUFFIX));
  }

  /** The rejects as a dataset. */
  static Dataset<Row> read(SparkSession spark, Path folder, List<String> files, Provenance from) {
    StructType schema =
        StructType.fromDDL(
            SCHEMA + (from.topic() == null ? "" : ", topic string, partition int, offset long"));
    if (files.isEmpty()) {
      return spark.createDataFrame(List.<Row>of(), schema);
    }
    String[] paths =
        files.stream().map(file -> new Path(folder, file).toString()).toArray(String[]::new);
    return spark
        .read()
        .schema(schema)
        .option("mode", "FAILFAST")
        .option("__globPaths__", "false")
        .json(paths);
  }

  /** Runs one job over rows that have the bookkeeping columns. */
  Written write(Dataset<Row> rejected, Column problems) {
    StructField[] fields = Columns.data(rejected.schema()).fields();
    List<String> names = Arrays.stream(fields).map(StructField::name).toList();
    Column[] texts =
        Arrays.stream(fields)
            .map(field -> Columns.asText(Columns.named(field.name()), field.dataType()))
            .toArray(Column[]::new);
    List<Written> parts =
        rejected
            .select(col(Columns.FILE), col(Columns.LINE), col(Columns.RAW), array(texts), problems)
            .toJavaRDD()
            .mapPartitions(
                rows -> List.of(Parcels.pack(List.of(writePart(rows, names)))).iterator())
            .collect()
            .stream()
            .flatMap(parcel -> Parcels.unpack(parcel, Written.class).stream())
            .toList();
    Map<List<String>, RunReport.Reason> reasons = new LinkedHashMap<>();
    parts.forEach(part -> part.reasons().forEach(reason -> tally(reasons, reason)));
    return new Written(
        parts.stream().flatMap(part -> part.files().stream()).toList(),
        parts.stream().mapToLong(Written::rows).sum(),
        reasons.values().stream()
            .sorted(Comparator.comparingLong(RunReport.Reason::rows).reversed())
            .limit(MAX_REASONS)
            .toList());
  }

  private Written writePart(Iterator<Row> rows, List<String> columns) throws IOException {
    if (!rows.hasNext()) {
      return Written.NONE;
    }
    String name =
        String.format(
            Locale.ROOT,
            "%s-%d-%05d-%s%s",
            dataset,
            run,
            TaskContext.getPartitionId(),
            UUID.randomUUID(),
            SUFFIX);
    Map<List<String>, RunReport.Reason> reasons = new LinkedHashMap<>();
    long count = 0;
    try (JsonGenerator json =
        new JsonFactory().createGenerator(storage.create(new Path(new Path(folder), name)))) {
      json.setPrettyPrinter(new MinimalPrettyPrinter(""));
      while (rows.hasNext()) {
        writeRow(json, rows.next(), columns, reasons);
        count++;
      }
    }
    return new Written(List.of(name), count, List.copyOf(reasons.values()));
  }

  private void writeRow(
      JsonGenerator json,
      Row row,
      List<String> columns,
      Map<List<String>, RunReport.Reason> reasons)
      throws IOException {
    String file = row.isNullAt(0) ? null : from.place(row.getInt(0));
    Long line = row.isNullAt(1) ? null : row.getLong(1);
    List<String> values = new ArrayList<>(row.<String>getList(3));
    List<Row> problems = row.getList(4);
    for (Row problem : problems) {
      // A value that did not fit its type is kept as it was written.
      int column = columns.indexOf(requireNonNullElse(problem.getString(0), ""));
      if (column >= 0 && !problem.isNullAt(3)) {
        values.set(column, problem.getString(3));
      }
    }
    json.writeStartObject();
    json.writeNumberField("run", run);
    json.writeStringField("file", from.topic() == null ? file : null);
    json.writeObjectField("line", from.topic() == null ? line : null);
    if (from.topic() != null) {
      json.writeStringField("topic", from.topic());
      json.writeNumberField("partition", row.getInt(0));
      json.writeObjectField("offset", line);
    }
    json.writeStringField("raw", row.getString(2));
    json.writeObjectFieldStart("values");
    for (int i = 0; i < columns.size(); i++) {
      json.writeStringField(columns.get(i), values.get(i));
    }
    json.writeEndObject();
    json.writeArrayFieldStart("errors");
    for (Row problem : problems) {
      json.writeStartObject();
      json.writeStringField("column", problem.getString(0));
      json.writeStringField("rule", problem.getString(1));
      json.writeStringField("message", problem.getString(2));
      json.writeEndObject();
      tally(
          reasons,
          new RunReport.Reason(
              problem.getString(0), problem.getString(1), problem.getString(2), 1, file, line));
    }
    json.writeEndArray();
    json.writeEndObject();
    json.writeRaw('\n');
  }

  private static void tally(Map<List<String>, RunReport.Reason> reasons, RunReport.Reason reason) {
    reasons.merge(
        List.of(requireNonNullElse(reason.column(), ""), reason.rule(), reason.message()),
        reason,
        (first, later) ->
            new RunReport.Reason(
                first.column(),
                first.rule(),
                first.message(),
                first.rows() + later.rows(),
                first.file(),
                first.line()));
  }
}
