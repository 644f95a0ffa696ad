package dev.millrace.spi;

import java.util.Optional;

/**
 * One block of a config. Reading never throws: a bad value is recorded and counts as absent, so
 * that all of a config's problems are reported together.
 */
public interface Settings {
  /** The value that the config gives, if any. */
  <T> Optional<T> find(Option<T> option);

  /** Whether the config gives a value. */
  default boolean has(Option<?> option) {
    return find(option).isPresent();
  }

  /** The value that the config gives, else the default of an option that has one. */
  default <T> T get(Option<T> option) {
    return find(option).or(option::defaultValue).orElseThrow();
  }

  /** The value that the config gives; its absence is recorded as a problem. */
  <T> Optional<T> require(Option<T> option);

  /** Records a problem at this option's line. Say what is wrong, then what to do. */
  void refuse(Option<?> option, String problem);
}
