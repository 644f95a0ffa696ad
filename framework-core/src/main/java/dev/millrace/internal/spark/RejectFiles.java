package dev.millrace.internal.spark;

import dev.millrace.support.Storage;
import dev.millrace.validation.Masks;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * The files of one dataset's rejects. Each task attempt writes a file of its own and reports it, so
 * only the files of successful attempts are ever published.
 *
 * @param folder where the files go
 * @param masks what the files must not show
 */
record RejectFiles(
    Storage storage, URI folder, String dataset, long run, Provenance from, Masks masks)
    implements Serializable {
  private static final String SUFFIX = ".jsonl";
  private static final String SCHEMA =
      "run long, file string, line long, raw string, values map<string,string>, errors"
          + " array<struct<column:string,rule:string,message:string>>";

  /** Whether a file in a folder of rejects is one of this dataset's. */
  static boolean isOf(String dataset, String file) {
    return file.matches(
        Pattern.quote(dataset) + "-[0-9]+-[0-9]{5,}-[0-9a-f-]{36}" + Pattern.quote(SUFFIX));
  }

  /** The rejects as a dataset. */
  Dataset<Row> read(SparkSession spark, List<String> files) {
    StructType schema =
        StructType.fromDDL(
            SCHEMA + (from.topic() == null ? "" : ", topic string, partition int, offset long"));
    if (files.isEmpty()) {
      return spark.createDataFrame(List.<Row>of(), schema);
    }
    String[] paths = files.stream().map(file -> path(file).toString()).toArray(String[]::new);
    return spark
        .read()
        .schema(schema)
        .option("mode", "FAILFAST")
        .option("__globPaths__", "false")
        .json(paths);
  }

  String newName(int partition) {
    return String.format(
        Locale.ROOT, "%s-%d-%05d-%s%s", dataset, run, partition, UUID.randomUUID(), SUFFIX);
  }

  OutputStream create(String name) throws IOException {
    return storage.create(path(name));
  }

  private Path path(String name) {
    return new Path(new Path(folder), name);
  }
}
