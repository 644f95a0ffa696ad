package dev.millrace.support.spark;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/** The SQL settings that make a workflow give the same result on each supported Spark. */
public final class SparkDefaults {
  /** The defaults of Spark 4 that change results, and that Spark 3.5 can be set to. */
  private static final Map<String, String> OF_SPARK_4 =
      Map.of(
          "spark.sql.ansi.enabled", "true",
          "spark.sql.avro.datetimeRebaseModeInRead", "CORRECTED",
          "spark.sql.avro.datetimeRebaseModeInWrite", "CORRECTED",
          "spark.sql.parquet.datetimeRebaseModeInRead", "CORRECTED",
          "spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED",
          "spark.sql.parquet.int96RebaseModeInRead", "CORRECTED",
          "spark.sql.parquet.int96RebaseModeInWrite", "CORRECTED",
          "spark.sql.legacy.timeParserPolicy", "CORRECTED",
          "spark.sql.legacy.ctePrecedencePolicy", "CORRECTED",
          "spark.sql.legacy.nullInEmptyListBehavior", "false");

  /**
   * Makes Spark 4.1 notice that a lost shuffle came out differently the second time, and repeat or
   * fail the stages that had read it. It is the default from Spark 4.2 on.
   */
  private static final String VERIFY_SHUFFLES =
      "spark.sql.shuffle.orderIndependentChecksum.enableFullRetryOnMismatch";

  private SparkDefaults() {}

  /** Gives another session the values that the application's session has for these settings. */
  public static void copy(SparkSession from, SparkSession to) {
    Stream.concat(OF_SPARK_4.keySet().stream(), Stream.of(VERIFY_SHUFFLES))
        .filter(from.sessionState().conf()::contains)
        .forEach(key -> to.conf().set(key, from.conf().get(key)));
  }

  /** Sets those that the session has no value for, from the config, spark-submit or elsewhere. */
  public static void applyTo(SparkSession session) {
    Map<String, String> defaults = new HashMap<>();
    if (session.version().startsWith("3.")) {
      defaults.putAll(OF_SPARK_4);
    }
    if (!session.sparkContext().isLocal()) {
      defaults.put(VERIFY_SHUFFLES, "true");
    }
    defaults.forEach(
        (key, value) -> {
          if (!session.sessionState().conf().contains(key)) {
            session.conf().set(key, value);
          }
        });
  }
}
