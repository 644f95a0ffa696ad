package dev.millrace.testkit;

import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives any test method or constructor that asks for a {@link SparkSession} the one that all tests
 * share. Use it with {@code @ExtendWith(SparkExtension.class)}.
 */
public final class SparkExtension implements ParameterResolver {
  private static @Nullable SparkSession shared;

  /** For JUnit. */
  public SparkExtension() {}

  /**
   * The shared session: local, in UTC, and tuned for small data. It starts on first use. A system
   * property such as {@code spark.sql.extensions} adds to its settings, or replaces one.
   */
  public static synchronized SparkSession session() {
    if (shared == null || shared.sparkContext().isStopped()) {
      SparkConf conf = new SparkConf();
      Map.of(
              "spark.master", "local[2]",
              "spark.app.name", "millrace-test",
              "spark.ui.enabled", "false",
              "spark.driver.host", "127.0.0.1",
              "spark.driver.bindAddress", "127.0.0.1",
              "spark.sql.shuffle.partitions", "2",
              "spark.sql.session.timeZone", "UTC")
          .forEach(conf::setIfMissing);
      shared = SparkSession.builder().config(conf).getOrCreate();
    }
    return shared;
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == SparkSession.class;
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return session();
  }
}
