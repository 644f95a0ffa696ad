package dev.millrace.connectors.hive;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;

/**
 * Dropping an external table leaves its folder. A table that is created there again must show the
 * partitions that the folder has, or it would hold only those of later runs.
 */
final class HivePartitionRecovery {
  /** It is done once for a table, so that a partition which is dropped later stays dropped. */
  private static final String PROPERTY = "millrace.partitionRecovery";

  private static final String STARTED = "started";
  private static final String DONE = "done";

  private HivePartitionRecovery() {}

  /** Adds the partitions in its folder to a table that has never had any. */
  static void recover(SparkSession hive, CatalogTable table) {
    MetastorePartitions partitions = new MetastorePartitions(hive, table);
    scala.Option<String> progress = table.properties().get(PROPERTY);
    boolean isDue =
        partitions.areListed()
            && (progress.isDefined()
                ? progress.get().equals(STARTED)
                : partitions.known().isEmpty());
    if (isDue) {
      Set<String> found =
          scan(hive, new Path(table.location()), List.of(table.partitionSchema().fieldNames()))
              .partitions();
      if (!found.isEmpty()) {
        setProgress(hive, table, STARTED);
        partitions.add(found);
      }
      setProgress(hive, table, DONE);
    }
  }

  /** A file or folder that a table with these partition columns would not show, if there is one. */
  static Optional<String> misplaced(SparkSession hive, Path folder, List<String> partitionBy) {
    return scan(hive, folder, partitionBy).misplaced().stream().findFirst();
  }

  /** The paths below a table's folder. */
  private record Contents(Set<String> partitions, List<String> misplaced) {}

  private static Contents scan(SparkSession hive, Path folder, List<String> partitionBy) {
    Contents contents = new Contents(new TreeSet<>(), new ArrayList<>());
    try {
      FileSystem files = folder.getFileSystem(hive.sessionState().newHadoopConf());
      if (files.exists(folder)) {
        scan(files, folder, "", partitionBy, contents);
      }
      return contents;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void scan(
      FileSystem files, Path folder, String prefix, List<String> columns, Contents contents)
      throws IOException {
    for (FileStatus child : files.listStatus(folder)) {
      String name = child.getPath().getName();
      if (child.isDirectory() && name.contains("=")) {
        String column =
            ExternalCatalogUtils.unescapePathName(StringUtils.substringBefore(name, "="));
        if (columns.isEmpty() || !column.equalsIgnoreCase(columns.get(0))) {
          contents.misplaced().add(prefix + name);
        } else {
          if (columns.size() == 1) {
            contents.partitions().add(prefix + name);
          }
          scan(
              files,
              child.getPath(),
              prefix + name + "/",
              columns.subList(1, columns.size()),
              contents);
        }
      } else if (child.isFile() && !columns.isEmpty() && !name.matches("[_.].*")) {
        contents.misplaced().add(prefix + name);
      }
    }
  }

  private static void setProgress(SparkSession hive, CatalogTable table, String progress) {
    hive.sql(
        "ALTER TABLE %s SET TBLPROPERTIES ('%s' = '%s')"
            .formatted(table.identifier().quotedString(), PROPERTY, progress));
  }
}
