package dev.millrace.connectors.delta;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.types.StructType;
import scala.Tuple2;

/** What the latest version of a table says about itself. */
record DeltaTableMetadata(Snapshot latest) {
  static DeltaTableMetadata of(SparkSession delta, String path) {
    return new DeltaTableMetadata(DeltaLog.forTableWithSnapshot(delta, new Path(path))._2());
  }

  boolean exists() {
    return latest.version() >= 0;
  }

  StructType schema() {
    return latest.metadata().schema();
  }

  List<String> partitionBy() {
    return List.of(latest.metadata().partitionSchema().fieldNames());
  }

  /** Its properties that start in this way, by the rest of their names. */
  Map<String, String> properties(String prefix) {
    return startingWith(prefix, latest.metadata().configuration().iterator());
  }

  /** The last version of each writer whose application id starts in this way, by that id. */
  Map<String, Long> transactions(String prefix) {
    Map<String, Long> versions = new TreeMap<>();
    startingWith(prefix, latest.transactions().iterator())
        .forEach((rest, version) -> versions.put(prefix + rest, Long.valueOf(version)));
    return versions;
  }

  /** The same, without the transactions that were undone. */
  Map<String, Long> survivingTransactions(String prefix) {
    return DeltaCommitMarkerReader.of(latest, transactions(prefix));
  }

  private static <T> Map<String, String> startingWith(
      String prefix, scala.collection.Iterator<Tuple2<String, T>> entries) {
    Map<String, String> found = new TreeMap<>();
    while (entries.hasNext()) {
      Tuple2<String, T> entry = entries.next();
      if (entry._1().startsWith(prefix)) {
        found.put(entry._1().substring(prefix.length()), String.valueOf(entry._2()));
      }
    }
    return found;
  }
}
