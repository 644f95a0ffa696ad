package dev.millrace.support;

import dev.millrace.spi.Option;
import dev.millrace.spi.Settings;
import org.apache.commons.lang3.StringUtils;

/** Spark's connectors that are not part of every Spark installation. */
public final class Connectors {
  private Connectors() {}

  /** Records a problem unless spark-avro is on the classpath. */
  public static void requireAvro(Settings settings, Option<?> at) {
    String marker = "org/apache/spark/sql/v2/avro/AvroDataSourceV2.class";
    if (Thread.currentThread().getContextClassLoader().getResource(marker) == null) {
      String binary =
          StringUtils.substringBeforeLast(scala.util.Properties.versionNumberString(), ".");
      settings.refuse(
          at,
          "avro needs Spark's connector. Give spark-submit --packages org.apache.spark:spark-avro_%s:%s"
              .formatted(binary, org.apache.spark.package$.MODULE$.SPARK_VERSION()));
    }
  }
}
