package dev.millrace.internal.config;

import static java.util.Objects.requireNonNullElse;

import com.typesafe.config.ConfigObject;
import dev.millrace.spi.ConfigValues;
import dev.millrace.spi.Option;
import dev.millrace.validation.TextStyle;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Takes a date from each file's path, so that each date gets a run of its own.
 *
 * @param format how the date is written
 * @param finder finds the date in the path below the source's folder, or else in the whole path
 * @param byIndex whether the finder counts characters from the end of the source's folder
 * @param offset a date is due once it is not after the present time plus this
 * @param zone the zone of the dates
 */
public record RunPerFileDateConfig(
    DateTimeFormatter format, Pattern finder, boolean byIndex, Duration offset, ZoneId zone) {

  static final Option<ConfigObject> BLOCK =
      StrictConfigBlock.option("groupFile", "Gives the files of each date a run of their own.");

  private static final String FOUND = "millrace";
  private static final Option<String> DATE_FORMAT =
      Option.string("dateFormat", "The date's pattern, such as yyyy-MM-dd.")
          .map(RunPerFileDateConfig::pattern);
  private static final Option<Pattern> REGEX =
      Option.string("regexFile", "Finds the date in the path.")
          .map(regex -> Pattern.compile("(?<" + FOUND + ">" + regex + ")"));
  private static final Option<Integer> START =
      Option.integer("startDateIndex", 0, "Where the date starts after the source's path, from 0.");
  private static final Option<Integer> END =
      Option.integer("endDateIndex", 1, "Where the date ends, the end excluded.");
  private static final Option<String> OFFSET =
      Option.string("offset", "How far ahead dates are read: -1d, or a multiple of batchTime.");

  static Optional<RunPerFileDateConfig> read(
      StrictConfigBlock source, ScheduleConfig timing, ZoneId zone) {
    StrictConfigBlock block = source.child(BLOCK);
    if (!source.has(BLOCK)) {
      return Optional.empty();
    }
    Optional<String> pattern = block.require(DATE_FORMAT);
    boolean byIndex = block.has(START) || block.has(END);
    Optional<Pattern> finder = block.find(REGEX);
    if (byIndex) {
      int start = block.require(START).orElse(0);
      int end = block.require(END).orElse(start + 1);
      if (end <= start || block.has(REGEX)) {
        block.refuse("give regexFile, or a startDateIndex below the endDateIndex, but not both");
      }
      finder =
          Optional.of(
              Pattern.compile(
                  "^.{%s}(?<%s>.{%s})".formatted(start, FOUND, Math.max(1, end - start))));
    }
    Duration offset = block.find(OFFSET.map(text -> offset(text, timing))).orElse(Duration.ZERO);
    block.allow(List.of(START.name(), END.name()));
    block.finish();
    Optional<Pattern> given = finder;
    return pattern.map(
        text ->
            new RunPerFileDateConfig(
                TextStyle.formatter(text),
                given.orElseGet(() -> shapeOf(text)),
                byIndex,
                offset,
                zone));
  }

  /** The first date in the text, if it has one. */
  public Optional<Instant> dateIn(String text) {
    return finder
        .matcher(text)
        .results()
        .flatMap(match -> parse(match.group(1)).stream())
        .findFirst();
  }

  private Optional<Instant> parse(String text) {
    try {
      TemporalAccessor parsed = format.parse(text);
      LocalDate date = LocalDate.from(parsed);
      LocalTime time =
          requireNonNullElse(parsed.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT);
      return Optional.of(date.atTime(time).atZone(zone).toInstant());
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }

  /** A regular expression for what the pattern writes: yyyy-MM gives four digits, - and two. */
  private static Pattern shapeOf(String pattern) {
    String sample =
        TextStyle.formatter(pattern).format(ZonedDateTime.parse("2020-11-22T11:22:33Z"));
    StringBuilder shape = new StringBuilder();
    for (int i = 0; i < sample.length(); i++) {
      char c = sample.charAt(i);
      shape.append(
          Character.isDigit(c) ? "\\d" : Character.isLetter(c) ? "\\p{L}" : Pattern.quote("" + c));
    }
    return Pattern.compile("(?<!\\d)(?<" + FOUND + ">" + shape + ")");
  }

  private static String pattern(String text) {
    TextStyle.formatter(text);
    return text;
  }

  private static Duration offset(String text, ScheduleConfig timing) {
    if (text.matches("[-+]?[0-9]{1,9}")) {
      return timing
          .batchTime()
          .orElseThrow(
              () ->
                  new IllegalArgumentException(
                      "a bare number counts batchTimes, and there is none. Give a unit, as in -1d"))
          .multipliedBy(Long.parseLong(text));
    }
    return text.startsWith("-")
        ? ConfigValues.duration(text.substring(1)).negated()
        : ConfigValues.duration(text);
  }
}
