package dev.millrace.spi.source;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * What one source remembers from one plan to the next. The runs of one scheduled time use it to
 * take only what was there at first, so that they come to an end however fast more input arrives.
 */
public final class PlanningCache {
  private final Map<Class<?>, Object> values = new HashMap<>();

  /** The value of this type, which the first call makes. */
  public <T> T get(Class<T> type, Supplier<T> first) {
    if (!values.containsKey(type)) {
      values.put(type, first.get());
    }
    return type.cast(values.get(type));
  }
}
