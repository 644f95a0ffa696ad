package dev.millrace.readers.csv;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.millrace.readers.chars.Cells;
import dev.millrace.spi.BadFileException;
import dev.millrace.spi.InputFile;
import dev.millrace.support.Words;
import dev.millrace.validation.ColumnNames;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;

/**
 * Finds a file's delimiter and its header from its first records, and never guesses between two.
 */
final class HeaderSearch {
  private static final Pattern NUMBER_OR_DATE = Pattern.compile("\\s*-?[0-9][0-9.,:/ -]*");

  private final CsvFormat format;
  private final InputFile file;
  private final List<Sample> samples;

  /**
   * How a file is to be read.
   *
   * @param header the index of its header among the sample's records, or -1
   */
  record Found(Sample sample, int header) {
    Sample.Line line() {
      return sample.records().get(Math.max(0, header));
    }
  }

  /** There is a sample for each delimiter that the file may have; none is empty. */
  HeaderSearch(CsvFormat format, InputFile file, List<Sample> samples) {
    this.format = format;
    this.file = file;
    this.samples = samples;
  }

  Found find() {
    StructType declared = format.declared();
    if (!format.header()) {
      return new Found(best(sample -> rowsOfWidth(sample.records(), expectedWidth(sample))), -1);
    }
    return declared == null ? firstRecord() : recordWith(format.ownColumns(declared, file));
  }

  /** With a schema, the header is the first record that has its columns; titles may precede it. */
  private Found recordWith(List<String> required) {
    Found nearest = new Found(samples.get(0), 0);
    List<String> fewest = null;
    for (Sample sample : samples) {
      for (int i = 0; i < sample.records().size(); i++) {
        Found found = new Found(sample, i);
        List<String> missing = new Binding(required, found.line().names()).missing();
        boolean better =
            fewest == null
                || missing.size() < fewest.size()
                || (missing.size() == fewest.size()
                    && found.line().number() == nearest.line().number()
                    && found.line().filled() > nearest.line().filled())
                || (missing.isEmpty() && found.line().number() < nearest.line().number());
        if (better) {
          nearest = found;
          fewest = missing;
        }
        if (missing.isEmpty()) {
          break;
        }
      }
    }
    if (!requireNonNull(fewest).isEmpty()) {
      throw refusal(
          fewest.size() < required.size()
              ? "its header at line %s lacks %s, and has %s. Correct the file or schema"
                  .formatted(
                      nearest.line().number(),
                      Words.some(fewest),
                      Words.some(nearest.line().names()))
              : "no line at its start names the columns %s. Check schema and delimiter, or set header = false or skipLines"
                  .formatted(Words.some(required)));
    }
    for (Sample.Line above : nearest.sample().records().subList(0, nearest.header())) {
      if (couldBeRow(above, nearest.line().names(), requireNonNull(format.declared()))) {
        throw refusal(
            "line %s stands above the header at line %s, and could be a row. Move the header up; or, if it is a title, set skipLines"
                .formatted(above.number(), nearest.line().number()));
      }
    }
    return nearest;
  }

  /** It has a row's fields and, if any column has a type, one of its values fits its column's. */
  private boolean couldBeRow(Sample.Line line, List<String> names, StructType declared) {
    if (line.fields().size() < names.size() || line.filled() < Math.min(2, names.size())) {
      return false;
    }
    int[] fieldOf = new ColumnNames(names).bind(List.of(declared.fieldNames()));
    Cells cells = new Cells(declared, new Cells.Style(format.style(), List.of(), true));
    int[] typed =
        IntStream.range(0, fieldOf.length)
            .filter(
                i -> fieldOf[i] >= 0 && !(declared.fields()[i].dataType() instanceof StringType))
            .toArray();
    return typed.length == 0
        || Arrays.stream(typed)
            .anyMatch(
                column -> {
                  String text = line.fields().get(fieldOf[column]);
                  cells.begin(text.toCharArray());
                  cells.set(column, 0, text.length(), false);
                  return cells.value(column) != null;
                });
  }

  /** Without a schema nothing tells a title from a header, so the first record must be one. */
  private Found firstRecord() {
    Sample sample =
        best(
            it ->
                it.records().get(0).fields().size() < 2
                    ? 0
                    : 1 + rowsOfWidth(it.after(0), it.records().get(0).fields().size()));
    Sample.Line first = sample.records().get(0);
    if (first.filled() == 0) {
      throw refusal(
          "its header at line %s has no names, or a quote that is not closed. Mend it, or set skipLines"
              .formatted(first.number()));
    }
    boolean fits =
        rowsOfWidth(sample.after(0), first.fields().size()) * 2 > sample.after(0).size()
            && first.filled() > 1;
    for (Sample other :
        fits || format.extraFields() == CsvFormat.ExtraFields.IGNORE
            ? List.<Sample>of()
            : samples) {
      int names = other.records().get(0).filled();
      long wider = other.after(0).stream().filter(line -> line.filled() > names).count();
      if (wider >= 2 && wider * 2 > other.after(0).size()) {
        throw refusal(
            "line %s has %s, but most lines below it have more fields. If it is a title, declare a schema or set skipLines; if it is the header, set delimiter"
                .formatted(first.number(), Words.count(names, "name")));
      }
    }
    if (!format.headerIsSet()
        && first.fields().stream().anyMatch(NUMBER_OR_DATE.asMatchPredicate())) {
      throw refusal(
          "line %s has a number or a date, so it could be the header or a row. Set header to true or false"
              .formatted(first.number()));
    }
    return new Found(sample, 0);
  }

  private int expectedWidth(Sample sample) {
    StructType declared = format.declared();
    int width =
        declared == null
            ? sample.records().get(0).fields().size()
            : format.ownColumns(declared, file).size();
    return width < 2 ? Integer.MAX_VALUE : width;
  }

  private int rowsOfWidth(List<Sample.Line> lines, int width) {
    int least = requireNonNullElse(format.minimumColumn(), width);
    boolean mayExceed = format.extraFields() == CsvFormat.ExtraFields.IGNORE;
    return (int)
        lines.stream()
            .filter(
                line ->
                    line.fields().size() >= Math.max(2, least)
                        && (mayExceed || line.filled() <= width))
            .count();
  }

  private Sample best(ToIntFunction<Sample> score) {
    int top = samples.stream().mapToInt(score).max().orElseThrow();
    List<Sample> best = samples.stream().filter(sample -> score.applyAsInt(sample) == top).toList();
    if (top > 0 && best.size() > 1) {
      throw refusal(
          "its fields could be separated by %s. Set delimiter"
              .formatted(
                  best.stream().map(it -> it.dialect().label()).collect(joining(" or by "))));
    }
    return best.get(0);
  }

  private BadFileException refusal(String reason) {
    return new BadFileException(file.uri(), reason);
  }
}
