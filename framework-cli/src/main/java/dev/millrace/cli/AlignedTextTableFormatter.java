package dev.millrace.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Rows of text in aligned columns. */
final class AlignedTextTableFormatter {
  private static final int WIDEST = 48;

  private AlignedTextTableFormatter() {}

  /** A value stays on its line, and all but the last of a row are cut if they are long. */
  static List<String> of(String indent, List<? extends List<@Nullable String>> rows) {
    List<List<String>> cells =
        rows.stream()
            .map(
                row ->
                    row.stream()
                        .map(
                            it ->
                                Terminal.harmless(requireNonNullElse(it, "null"))
                                    .replace("\n", "\\n"))
                        .toList())
            .toList();
    int[] widths = new int[cells.stream().mapToInt(List::size).max().orElse(0)];
    cells.forEach(
        row ->
            IntStream.range(0, row.size())
                .forEach(
                    i -> widths[i] = Math.min(WIDEST, Math.max(widths[i], row.get(i).length()))));
    return cells.stream()
        .map(
            row ->
                (indent
                        + IntStream.range(0, row.size())
                            .mapToObj(
                                i ->
                                    StringUtils.rightPad(
                                        StringUtils.abbreviate(
                                            row.get(i), i == row.size() - 1 ? 10 * WIDEST : WIDEST),
                                        widths[i]))
                            .collect(joining("   ")))
                    .stripTrailing())
        .toList();
  }
}
