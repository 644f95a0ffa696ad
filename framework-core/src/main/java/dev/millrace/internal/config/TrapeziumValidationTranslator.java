package dev.millrace.internal.config;

import static java.util.stream.Collectors.joining;

import com.typesafe.config.ConfigValue;
import dev.millrace.spi.ConfigValues;
import dev.millrace.validation.Columns;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Turns Trapezium's {@code validation} block into a source's own keys. */
final class TrapeziumValidationTranslator {
  private static final List<String> FOR_TEXT =
      List.of("delimiter", "dateFormat", "minimumColumn", "dropRowWithExtraColumn");

  private TrapeziumValidationTranslator() {}

  /** Moves the block's meaning into the source, and returns the format that reads it. */
  static String apply(
      HoconBlockRewriter validation,
      HoconBlockRewriter source,
      String format,
      StrictConfigBlock top) {
    List<ConfigValue> columns =
        validation.take("columns").map(ConfigValues::items).orElse(List.of());
    List<ConfigValue> types =
        validation.take("datatypes").map(ConfigValues::items).orElse(List.of());
    if (columns.isEmpty() || columns.size() != types.size()) {
      top.refuse(
          validation.done(),
          "validation has %s columns and %s datatypes. Give one type for each column"
              .formatted(columns.size(), types.size()));
    } else {
      String schema =
          IntStream.range(0, columns.size())
              .mapToObj(
                  i ->
                      Columns.quote(HoconBlockRewriter.textOf(columns.get(i)))
                          + " "
                          + HoconBlockRewriter.textOf(types.get(i)))
              .collect(joining(", "));
      source.put("schema", HoconBlockRewriter.like(types.get(0), schema));
    }
    source.putIfAbsent("maxRejected", "100%");
    String result = format;
    if (format.equals("text") || format.equals("csv")) {
      result = text(validation, source, columns.size());
    }
    FOR_TEXT.forEach(validation::take);
    source.addAll(validation);
    return result;
  }

  private static String text(
      HoconBlockRewriter validation, HoconBlockRewriter source, int columns) {
    source.putIfAbsent("comment", "#");
    source.putIfAbsent("trim", true);
    validation
        .take("dateFormat")
        .ifPresent(
            pattern -> {
              source.put("dateFormat", pattern);
              source.put("timestampFormat", pattern);
            });
    Optional<ConfigValue> minimum = validation.take("minimumColumn");
    // With one column there is nothing to split: the whole line is the value.
    if (columns == 1 && minimum.map(HoconBlockRewriter::textOf).orElse("1").equals("1")) {
      return "text";
    }
    source.putIfAbsent("header", false);
    source.putIfAbsent("escape", "\\");
    validation.take("delimiter").ifPresent(delimiter -> source.put("delimiter", delimiter));
    // Trapezium keeps no row that has fewer fields than columns, whatever the minimum.
    minimum
        .filter(
            it ->
                !HoconBlockRewriter.textOf(it).matches("[0-9]{1,9}")
                    || Integer.parseInt(HoconBlockRewriter.textOf(it)) > columns)
        .ifPresent(it -> source.put("minimumColumn", it));
    if (validation.take("dropRowWithExtraColumn").filter(TrapeziumTranslator::isTrue).isEmpty()) {
      source.putIfAbsent("extraFields", "ignore");
    }
    return "csv";
  }
}
