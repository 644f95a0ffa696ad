package dev.millrace.connectors.delta;

import dev.millrace.support.spark.ExtraCatalogSparkSession;
import dev.millrace.support.text.FailureMessages;
import io.delta.sql.DeltaSparkSessionExtension;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;

/** Delta Lake, which the application's own session need not know. */
public final class DeltaSparkSession {
  private DeltaSparkSession() {}

  /** Does some work in a fresh session that knows Delta, and words its failure. */
  public static <T> T with(
      SparkSession main,
      Map<String, String> settings,
      String what,
      Function<SparkSession, T> work) {
    SparkSession side =
        ExtraCatalogSparkSession.of(
            main,
            Map.of(
                "spark.sql.catalog.spark_catalog",
                "org.apache.spark.sql.delta.catalog.DeltaCatalog",
                "spark.sql.catalogImplementation",
                "in-memory",
                // Reading the log takes 50 tasks by default, however small it is.
                "spark.databricks.delta.snapshotPartitions",
                Integer.toString(main.sparkContext().defaultParallelism())),
            builder -> builder.withExtensions(new DeltaSparkSessionExtension()));
    SparkSession fresh = ExtraCatalogSparkSession.like(main, side.newSession());
    settings.forEach((key, value) -> fresh.conf().set(key, value));
    return ExtraCatalogSparkSession.in(
        fresh,
        () -> work.apply(fresh),
        e ->
            "Cannot %s (%s). Check path, the table and its permissions."
                .formatted(what, FailureMessages.describe(e)));
  }
}
