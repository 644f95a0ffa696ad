package dev.millrace.testkit;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueFactory;
import dev.millrace.RunContext;
import dev.millrace.spi.Variables;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** The run that a unit test gives a transaction: the first, at its first attempt. */
record UnitTestRunContext(Instant time, Config params, Map<String, String> arguments)
    implements RunContext {
  static final UnitTestRunContext PLAIN =
      new UnitTestRunContext(Instant.EPOCH, ConfigFactory.empty("the test's params"), Map.of());

  UnitTestRunContext withParam(String path, Object value) {
    return new UnitTestRunContext(time, params.withValue(path, configValue(value)), arguments);
  }

  UnitTestRunContext withVariable(String name, String value) {
    Map<String, String> more = new HashMap<>(arguments);
    more.put(name, value);
    return new UnitTestRunContext(time, params, more);
  }

  UnitTestRunContext at(Instant runTime) {
    return new UnitTestRunContext(runTime, params, arguments);
  }

  /** What HOCON has no type for, such as a path or a decimal, is its text. */
  static ConfigValue configValue(Object value) {
    boolean known =
        value instanceof Map<?, ?>
            || value instanceof Collection<?>
            || value instanceof Boolean
            || value instanceof Duration
            || (value instanceof Number && !(value instanceof BigDecimal));
    return ConfigValueFactory.fromAnyRef(known ? value : value.toString());
  }

  @Override
  public SparkSession spark() {
    return SparkExtension.session();
  }

  @Override
  public long id() {
    return 1;
  }

  @Override
  public int attempt() {
    return 1;
  }

  @Override
  public Map<String, String> variables() {
    return Variables.of(arguments, id(), time);
  }
}
