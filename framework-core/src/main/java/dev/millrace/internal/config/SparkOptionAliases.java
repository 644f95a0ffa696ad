package dev.millrace.internal.config;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigValue;
import dev.millrace.spi.Option;
import dev.millrace.spi.Settings;
import dev.millrace.support.text.NameSuggestions;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A source's settings, where some may stand under {@code options} in Spark's spelling. */
final class SparkOptionAliases implements Settings {
  private final StrictConfigBlock own;
  private final StrictConfigBlock lifted;

  SparkOptionAliases(
      StrictConfigBlock own, StrictConfigBlock options, Map<String, Option<?>> spellings) {
    Map<String, Option<?>> known = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    known.putAll(spellings);
    ConfigObject values = ConfigFactory.empty().root();
    for (Map.Entry<String, ConfigValue> entry : options.entries()) {
      Option<?> option = known.get(entry.getKey());
      if (option == null) {
        options.refuse(
            entry.getValue(),
            "\"%s\" does not apply, because Millrace reads this format itself. %s"
                .formatted(
                    entry.getKey(), NameSuggestions.suggest(entry.getKey(), known.keySet())));
      } else if (own.has(option)) {
        options.refuse(entry.getValue(), option.name() + " is set twice. Remove one");
      } else {
        values = values.withValue(option.name(), entry.getValue());
      }
    }
    this.own = own;
    this.lifted = options.nested(values, "options").orElseThrow();
  }

  @Override
  public <T> Optional<T> find(Option<T> option) {
    return holder(option).find(option);
  }

  @Override
  public <T> Optional<T> require(Option<T> option) {
    return holder(option).require(option);
  }

  @Override
  public void refuse(Option<?> option, String problem) {
    holder(option).refuse(option, problem);
  }

  private StrictConfigBlock holder(Option<?> option) {
    return lifted.has(option) ? lifted : own;
  }
}
