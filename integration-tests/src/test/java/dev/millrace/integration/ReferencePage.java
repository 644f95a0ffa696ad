package dev.millrace.integration;

import static java.util.stream.Collectors.joining;

import dev.millrace.internal.config.ConfigKeys;
import dev.millrace.spi.ConfigValues;
import dev.millrace.spi.FileReader;
import dev.millrace.spi.Option;
import dev.millrace.testing.LinesFormat;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The page that lists every key, made from their declarations. */
final class ReferencePage {
  private final StringBuilder page = new StringBuilder();

  private ReferencePage() {}

  static String text() {
    ReferencePage all = new ReferencePage();
    all.page.append(
        """
        # Reference

        Every key of the [config files](config.md). This page and the JSON Schemas of the
        [app config](schema/app.schema.json) and of a [workflow](schema/workflow.schema.json) are generated; do not
        edit them. The schemas describe a file's resolved JSON, in Millrace's own spelling.
        """);
    all.table("## App config", ConfigKeys.app());
    all.table("## Workflow", ConfigKeys.workflow());
    all.formats("source", shipped(ConfigKeys.sources()));
    all.table("## Transactions", ConfigKeys.transaction());
    all.formats("output", shipped(ConfigKeys.outputs()));
    all.formats("task", ConfigKeys.tasks());
    return all.page.toString();
  }

  /** Without the format that only the tests have. */
  static Map<String, List<ConfigKeys.Key>> shipped(Map<String, List<ConfigKeys.Key>> formats) {
    formats.remove(new LinesFormat.In().name());
    return formats;
  }

  /** Whether a source needs a schema depends on its other keys. */
  static boolean isAlwaysRequired(ConfigKeys.Key key) {
    return key.required() && !key.option().name().equals(FileReader.SCHEMA.name());
  }

  static Optional<String> fallback(Option<?> option) {
    return option
        .defaultValue()
        .map(ReferencePage::written)
        .filter(text -> !text.matches("\\{}|\\[]|"));
  }

  private static String written(Object value) {
    if (value instanceof Duration duration) {
      return duration.toString().substring("PT".length()).toLowerCase(Locale.ROOT);
    }
    if (value instanceof BigDecimal share) {
      return share.movePointRight(2) + "%";
    }
    return value instanceof Enum<?> constant ? ConfigValues.label(constant) : value.toString();
  }

  /** A key stands once: under all formats, under those of files, or under its own. */
  private void formats(String kind, Map<String, List<ConfigKeys.Key>> formats) {
    Map<String, List<String>> left = new TreeMap<>();
    formats.forEach((format, keys) -> left.put(format, new ArrayList<>(rows("", keys))));
    shared("## Every " + kind, left.values());
    shared(
        "### Every " + kind + " of files",
        left.values().stream()
            .filter(
                rows ->
                    rows.stream().anyMatch(row -> row.matches("\\| `(settleTime|filePrefix)`.*")))
            .toList());
    left.forEach((format, rows) -> write("### The " + format + " " + kind, rows));
  }

  private void shared(String heading, Collection<List<String>> formats) {
    if (formats.isEmpty()) {
      return;
    }
    List<String> common = new ArrayList<>(formats.iterator().next());
    formats.forEach(common::retainAll);
    formats.forEach(rows -> rows.removeAll(common));
    write(heading, common);
  }

  private void table(String heading, List<ConfigKeys.Key> keys) {
    write(heading, rows("", keys));
  }

  private void write(String heading, List<String> rows) {
    page.append('\n')
        .append(heading)
        .append("\n\n| Key | Type | Default | Meaning |\n|---|---|---|---|\n");
    rows.forEach(row -> page.append(row).append('\n'));
  }

  private static List<String> rows(String prefix, List<ConfigKeys.Key> keys) {
    List<String> rows = new ArrayList<>();
    for (ConfigKeys.Key key : keys) {
      Option<?> option = key.option();
      String type =
          option.choices().isEmpty()
              ? option.type()
              : option.choices().stream().collect(joining("`, `", "`", "`"));
      String fallback =
          isAlwaysRequired(key)
              ? "required"
              : fallback(option).map(it -> "`" + it + "`").orElse("");
      rows.add(
          "| `%s%s` | %s | %s | %s |"
              .formatted(prefix, option.name(), type, fallback, option.help().replace("|", "\\|")));
      rows.addAll(rows(prefix + option.name() + ".", key.keys()));
    }
    return rows;
  }
}
