package dev.millrace.readers.csv;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.millrace.readers.chars.FileHeaderRowChecks;
import dev.millrace.readers.chars.HeaderCandidateRow;
import dev.millrace.readers.chars.TitleLinesAboveHeaderDetector;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.apache.spark.sql.types.StructType;

/**
 * Finds a file's delimiter and its header from its first records, and never guesses between two.
 */
final class CsvHeaderFinder {

  private final CsvFormat format;
  private final FileHeaderRowChecks headers;
  private final List<CsvSample> samples;

  /**
   * How a file is to be read.
   *
   * @param header the index of its header among the sample's records, or -1
   */
  record Found(CsvSample sample, int header) {
    HeaderCandidateRow line() {
      return sample.records().get(Math.max(0, header));
    }
  }

  /** There is a sample for each delimiter that the file may have; none is empty. */
  CsvHeaderFinder(CsvFormat format, FileHeaderRowChecks headers, List<CsvSample> samples) {
    this.format = format;
    this.headers = headers;
    this.samples = samples;
  }

  Found find() {
    StructType declared = format.declared();
    if (!format.header()) {
      return new Found(best(sample -> rowsOfWidth(sample.records(), expectedWidth(sample))), -1);
    }
    return declared == null ? withoutSchema() : recordWith(declared);
  }

  /** With a schema, the header is the first record that has its columns; titles may precede it. */
  private Found recordWith(StructType declared) {
    Found nearest = new Found(samples.get(0), 0);
    List<String> fewest = null;
    for (CsvSample sample : samples) {
      for (int i = 0; i < sample.records().size(); i++) {
        Found found = new Found(sample, i);
        List<String> missing = headers.missing(declared, found.line());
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
    headers.require(declared, nearest.sample().records(), nearest.header(), "delimiter");
    return nearest;
  }

  /** Without a schema, the header is the first record that is not clearly a title. */
  private Found withoutSchema() {
    Map<CsvSample, Integer> titles = new HashMap<>();
    samples.forEach(
        sample ->
            titles.put(
                sample,
                new TitleLinesAboveHeaderDetector(sample.records(), format.headerIsSet()).count()));
    // A delimiter that suits the first line is not given up for one that occurs inside the values.
    boolean anyFits = samples.stream().anyMatch(this::fitsFirstRecord);
    CsvSample sample = best(it -> rowsUnder(it, anyFits ? 0 : titles.getOrDefault(it, 0)));
    int header = titles.getOrDefault(sample, 0);
    return header > 0 ? new Found(sample, header) : firstRecord(sample);
  }

  /** How well a delimiter suits a header and the rows below it. */
  private int rowsUnder(CsvSample sample, int header) {
    int width = sample.records().get(header).fields().size();
    return width < 2 ? 0 : 1 + rowsOfWidth(sample.after(header), width);
  }

  private boolean fitsFirstRecord(CsvSample sample) {
    HeaderCandidateRow first = sample.records().get(0);
    return first.filled() > 1
        && rowsOfWidth(sample.after(0), first.fields().size()) * 2 > sample.after(0).size();
  }

  private Found firstRecord(CsvSample sample) {
    HeaderCandidateRow first = sample.records().get(0);
    if (first.filled() == 0) {
      throw headers.refusal(
          "its header at line %s has no names, or a quote that is not closed. Fix it, or set skipLines"
              .formatted(first.number()));
    }
    boolean fits = fitsFirstRecord(sample);
    for (CsvSample other :
        fits || format.extraFields() == CsvFormat.ExtraFields.IGNORE
            ? List.<CsvSample>of()
            : samples) {
      headers.requireNoTitle(other.records(), "set delimiter");
    }
    if (!format.headerIsSet()) {
      headers.requireOnlyNames(first);
    }
    return new Found(sample, 0);
  }

  private int expectedWidth(CsvSample sample) {
    StructType declared = format.declared();
    int width =
        declared == null
            ? sample.records().get(0).fields().size()
            : headers.ownColumns(declared).size();
    return width < 2 ? Integer.MAX_VALUE : width;
  }

  private int rowsOfWidth(List<HeaderCandidateRow> lines, int width) {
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

  private CsvSample best(ToIntFunction<CsvSample> score) {
    int top = samples.stream().mapToInt(score).max().orElseThrow();
    List<CsvSample> best =
        samples.stream().filter(sample -> score.applyAsInt(sample) == top).toList();
    if (top > 0 && best.size() > 1) {
      throw headers.refusal(
          "its fields could be separated by %s. Set delimiter"
              .formatted(
                  best.stream().map(it -> it.dialect().label()).collect(joining(" or by "))));
    }
    return best.get(0);
  }
}
