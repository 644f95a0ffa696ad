package dev.millrace.internal.config;

import dev.millrace.validation.SqlText;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Fills in {@code {{x}}} and {@code {{x:-default}}} at run time. A value never becomes syntax. */
public final class Variables {
  /** The run's id. */
  public static final String RUN_ID = "run.id";

  /** The run's time. */
  public static final String RUN_TIME = "run.time";

  private static final Pattern PLACEHOLDER =
      Pattern.compile("\\{\\{\\s*([A-Za-z_][\\w.-]*?)\\s*(?::-(.*?))?}}");
  private static final Pattern NUMBER = Pattern.compile("-?(0|[1-9][0-9]{0,17})(\\.[0-9]{1,18})?");

  private Variables() {}

  /** The arguments together with the run's own variables. */
  public static Map<String, String> of(Map<String, String> arguments, long run, Instant time) {
    Map<String, String> all = new TreeMap<>(arguments);
    all.put(RUN_ID, Long.toString(run));
    all.put(RUN_TIME, time.toString());
    return Collections.unmodifiableMap(all);
  }

  static Set<String> namesIn(String text) {
    return PLACEHOLDER
        .matcher(text)
        .results()
        .map(match -> match.group(1))
        .collect(Collectors.toSet());
  }

  /** Fills a path. {@code escape} protects a value from whatever reads the path next. */
  public static String fillPath(
      String path, Map<String, String> values, UnaryOperator<String> escape) {
    return fill(
        path,
        values,
        value -> {
          if (value.isEmpty() || List.of(value.split("/", -1)).contains("..")) {
            throw new IllegalArgumentException(
                "a variable in %s is empty or holds \"..\". Give it a name".formatted(path));
          }
          return escape.apply(value);
        });
  }

  /** Fills SQL: a value is text inside quotes, and a number or a string outside them. */
  public static String fillSql(String sql, Map<String, String> values) {
    return SqlText.rewrite(
        sql,
        code ->
            fill(
                code,
                values,
                value -> {
                  if (!NUMBER.matcher(value).matches()) {
                    return " '" + escape(value) + "' ";
                  }
                  return value.startsWith("-") ? "(" + value + ")" : " " + value + " ";
                }),
        other ->
            switch (other.charAt(0)) {
              case '\'', '"' -> fill(other, values, Variables::escape);
              case '`' -> fill(other, values, value -> value.replace("`", "``"));
              default -> other;
            });
  }

  /** Spark expands {@code ${x}} in SQL text, so a dollar sign is escaped too. */
  private static String escape(String value) {
    return value
        .replace("\\", "\\\\")
        .replace("'", "\\'")
        .replace("\"", "\\\"")
        .replace("$", "\\u0024");
  }

  private static String fill(String text, Map<String, String> values, UnaryOperator<String> quote) {
    return PLACEHOLDER
        .matcher(text)
        .replaceAll(
            match -> {
              String value = values.getOrDefault(match.group(1), match.group(2));
              if (value == null) {
                throw new IllegalArgumentException(
                    "%s has no value. Give %s=VALUE, or a default as in {{%2$s:-default}}"
                        .formatted(match.group(), match.group(1)));
              }
              return Matcher.quoteReplacement(quote.apply(value));
            });
  }
}
