package dev.millrace.internal.files;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** The names of the metadata and scratch files and folders that other tools keep among data. */
final class MetadataFileNames {
  static final String DELTA_LOG = "_delta_log";
  static final String STREAM_LOG = "_spark_metadata";
  static final String JOB_STARTED = "_started_";
  static final String JOB_COMMITTED = "_committed_";

  private static final Pattern OF_DATA_TOOLS =
      Pattern.compile(
          String.join(
              "|",
              // Delta
              DELTA_LOG + "|_delta_index|_change_data|_symlink_format_manifest",
              // Spark and Databricks
              STREAM_LOG + "|" + JOB_STARTED + ".*|" + JOB_COMMITTED + ".*",
              // Parquet's summaries
              "_metadata|_common_metadata",
              // Hive and Impala
              "_tmp\\..*|_task_tmp\\..*|-(ext|mr)-[0-9]{5}|_hive_tez_tmp_dir|_scratchdir.*",
              "_orc_acid_version|_metadata_acid|_impala_insert_staging",
              // HCatalog, which adds a random fraction
              "_(SCRATCH|DYN)([0-9._].*)?",
              // MapReduce, the S3A committers, and the ZIP archives of macOS
              "_logs|__magic(_job-.*)?|__MACOSX"));
  private static final Set<String> OF_DESKTOPS = Set.of("Thumbs.db", "desktop.ini");
  private static final List<String> DOWNLOADS = List.of(".filepart", ".crdownload");

  private MetadataFileNames() {}

  /** Whether this is such a name. That of a partition folder, as in {@code _logs=1}, never is. */
  static boolean matches(String name) {
    boolean matches =
        ((name.startsWith("_") || name.startsWith("-")) && OF_DATA_TOOLS.matcher(name).matches())
            || OF_DESKTOPS.contains(name)
            || DOWNLOADS.stream().anyMatch(name::endsWith);
    // Hive's scratch copy of a partition folder is the one exception.
    return matches && (!name.contains("=") || name.contains("_tmp."));
  }
}
