package dev.millrace.validation;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells the code in Spark SQL from its strings, quoted names and comments. */
public final class SqlTextScanner {
  private static final Pattern NOT_CODE =
      Pattern.compile(
          "(?s)(?<!\\w)[rR](?:'[^']*+'|\"[^\"]*+\")"
              + "|'(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\""
              + "|`[^`]*+`|--[^\\n\\r]*+|/\\*.*?\\*/");

  private static final Pattern CLOCK =
      Pattern.compile(
          "(?i)(?<![\\w.])(?<!\\bas )(?:(current_date|current_timestamp)\\b(?:\\s*\\(\\s*\\))?"
              + "|(curdate|now|localtimestamp|unix_timestamp)\\s*\\(\\s*\\))");

  private SqlTextScanner() {}

  /**
   * The SQL with the clock stopped, so that every scan and every attempt of a run agrees. As in
   * Spark, a bare {@code current_date} is a column if there is one of that name.
   */
  public static String at(String sql, ZonedDateTime time, Predicate<String> isColumn) {
    Instant instant = time.toInstant().truncatedTo(ChronoUnit.MICROS);
    Function<MatchResult, String> stopped =
        call -> {
          String name = requireNonNullElse(call.group(1), call.group(2));
          if (call.group().equals(name) && isColumn.test(name)) {
            return name;
          }
          return switch (name.toLowerCase(Locale.ROOT)) {
            case "current_date", "curdate" -> "DATE'" + time.toLocalDate() + "'";
            case "localtimestamp" -> "TIMESTAMP_NTZ'" + time.toLocalDateTime() + "'";
            case "unix_timestamp" -> instant.getEpochSecond() + "L";
            default -> "TIMESTAMP_LTZ'" + instant + "'";
          };
        };
    return rewrite(sql, code -> CLOCK.matcher(code).replaceAll(stopped), UnaryOperator.identity());
  }

  /** The SQL without strings, quoted names and comments. */
  public static String code(String sql) {
    return NOT_CODE.matcher(sql).replaceAll(" ");
  }

  /** Changes the code, and apart from it each string, quoted name or comment with its marks. */
  public static String rewrite(
      String sql, UnaryOperator<String> code, UnaryOperator<String> other) {
    return rewrite(sql, NOT_CODE, code, other);
  }

  /** The same for another dialect, in which the pattern finds what is not code. */
  public static String rewrite(
      String sql, Pattern notCode, UnaryOperator<String> code, UnaryOperator<String> other) {
    StringBuilder result = new StringBuilder();
    Matcher matcher = notCode.matcher(sql);
    int end = 0;
    while (matcher.find()) {
      result.append(code.apply(sql.substring(end, matcher.start())));
      result.append(other.apply(matcher.group()));
      end = matcher.end();
    }
    return result.append(code.apply(sql.substring(end))).toString();
  }
}
