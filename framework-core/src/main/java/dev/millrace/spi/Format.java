package dev.millrace.spi;

import java.util.List;

/** What readers and writers have in common: a name and the keys that they take. */
public interface Format {
  /** The value of {@code format} that selects this plug-in. */
  String name();

  /** The keys that it takes, beside those of every source or output. */
  List<Option<?>> options();

  /**
   * For one that talks to a server: whether the app config has a block for it, as {@link
   * ConnectorContext#defaults}.
   */
  default boolean hasDefaults() {
    return true;
  }
}
