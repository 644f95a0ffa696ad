package dev.millrace.internal.config;

import dev.millrace.spi.FileReader;
import dev.millrace.spi.FileWriter;
import dev.millrace.spi.Format;
import dev.millrace.spi.Option;
import dev.millrace.spi.Sink;
import dev.millrace.spi.Source;
import dev.millrace.spi.TableSource;
import dev.millrace.spi.TableWriter;
import dev.millrace.spi.Task;
import dev.millrace.support.Names;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.TreeMap;

/** The formats on the classpath that serve one end of a workflow, or the kinds of task. */
final class Formats {
  static final Option<String> FORMAT =
      Option.string("format", "The format, such as csv, parquet or kafka.");

  private final Map<String, Format> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private final Option<String> key;

  Formats(List<Class<? extends Format>> kinds) {
    this(kinds, FORMAT);
  }

  private Formats(List<Class<? extends Format>> kinds, Option<String> key) {
    this.key = key;
    for (Class<? extends Format> kind : kinds) {
      ServiceLoader.load(kind).forEach(format -> byName.putIfAbsent(format.name(), format));
    }
  }

  static Formats readers() {
    return new Formats(List.of(FileReader.class, Source.class, TableSource.class));
  }

  static Formats writers() {
    return new Formats(List.of(FileWriter.class, Sink.class, TableWriter.class));
  }

  static Formats tasks() {
    return new Formats(List.of(Task.class), TaskConfig.TASK);
  }

  Collection<Format> all() {
    return byName.values();
  }

  /** With a wrong format and no path, nothing says which other keys the block should have. */
  static boolean isUnknownKind(Block block, Optional<Format> format) {
    return format.isEmpty() && block.has(FORMAT) && !block.values().containsKey("path");
  }

  /** The block's format, whose keys the block then accepts. */
  Optional<Format> of(Block block) {
    Optional<String> name = block.require(key);
    Optional<Format> format = name.map(byName::get);
    if (name.isPresent() && format.isEmpty()) {
      block.refuse(
          key,
          "there is no %s \"%s\". %s"
              .formatted(key.name(), name.get(), Names.suggest(name.get(), byName.keySet())));
    }
    // One wrong format should not make each of its keys a problem too.
    for (Format candidate : format.map(List::of).orElse(List.copyOf(byName.values()))) {
      block.allow(candidate.options().stream().map(Option::name).toList());
    }
    return format;
  }
}
