package dev.millrace.support;

import dev.millrace.spi.Option;
import dev.millrace.spi.Settings;
import org.apache.commons.lang3.StringUtils;

/** Spark's connectors that are not part of every Spark installation. */
public final class Connectors {
  private Connectors() {}

  /** Whether spark-avro is on the classpath; if not, records a problem. */
  public static boolean requireAvro(Settings settings, Option<?> at) {
    return require(settings, at, "avro", "spark-avro", "v2/avro/AvroDataSourceV2");
  }

  /** Whether Spark's Kafka connector is on the classpath; if not, records a problem. */
  public static boolean requireKafka(Settings settings, Option<?> at) {
    return require(settings, at, "kafka", "spark-sql-kafka-0-10", "kafka010/KafkaSourceProvider");
  }

  private static boolean require(
      Settings settings, Option<?> at, String format, String artifact, String marker) {
    String file = "org/apache/spark/sql/" + marker + ".class";
    if (Thread.currentThread().getContextClassLoader().getResource(file) != null) {
      return true;
    }
    String binary =
        StringUtils.substringBeforeLast(scala.util.Properties.versionNumberString(), ".");
    settings.refuse(
        at,
        "%s needs Spark's connector. Give spark-submit --packages org.apache.spark:%s_%s:%s"
            .formatted(
                format, artifact, binary, org.apache.spark.package$.MODULE$.SPARK_VERSION()));
    return false;
  }
}
