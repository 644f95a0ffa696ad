package dev.millrace.internal.catalyst;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.EventTimeWatermark;
import org.apache.spark.sql.execution.LogicalRDD;

/** Single calls for which Spark's public API has no equal. */
public final class SparkInternals {
  private SparkInternals() {}

  /**
   * Frees the blocks of a local checkpoint. The RDD's own method would warn in every run that its
   * rows cannot be computed again.
   */
  public static void freeCheckpoint(Dataset<Row> frozen) {
    if (frozen.queryExecution().logical() instanceof LogicalRDD blocks) {
      frozen.sparkSession().sparkContext().unpersistRDD(blocks.rdd().id(), false);
    }
  }

  /** The public catalog would also drop the view's dataset from the cache. */
  public static void dropTempView(SparkSession spark, String name) {
    spark.sessionState().catalog().dropTempView(name);
  }

  /** The key under which a column's metadata has the delay of its watermark. */
  public static String watermarkDelayKey() {
    return EventTimeWatermark.delayKey();
  }
}
