package dev.millrace.internal.config;

import dev.millrace.spi.Format;
import dev.millrace.spi.Option;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.TreeMap;

/** The formats on the classpath. */
final class Formats<T extends Format> {
  static final Option<String> FORMAT =
      Option.string("format", "The format of the files, such as csv or parquet.");

  private final Map<String, T> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  Formats(Class<T> kind) {
    ServiceLoader.load(kind).forEach(format -> byName.putIfAbsent(format.name(), format));
  }

  /** The block's format, whose keys the block then accepts. */
  Optional<T> of(Block block) {
    Optional<String> name = block.require(FORMAT);
    Optional<T> format = name.map(byName::get);
    if (name.isPresent() && format.isEmpty()) {
      block.refuse(
          FORMAT,
          "there is no format \"%s\". %s"
              .formatted(name.get(), Names.suggest(name.get(), byName.keySet())));
    }
    // One wrong format should not make each of its keys a problem too.
    for (T candidate : format.map(List::of).orElse(List.copyOf(byName.values()))) {
      block.allow(candidate.options().stream().map(Option::name).toList());
    }
    return format;
  }
}
