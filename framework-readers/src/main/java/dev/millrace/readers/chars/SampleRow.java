package dev.millrace.readers.chars;

import java.util.List;
import java.util.stream.IntStream;

/**
 * One of the first records of a file.
 *
 * @param next the line after it
 */
public record SampleRow(long number, long next, List<String> fields) {
  /** How many fields it has up to the last that is not blank. */
  public int filled() {
    int filled = fields.size();
    while (filled > 0 && fields.get(filled - 1).isBlank()) {
      filled--;
    }
    return filled;
  }

  /** Its fields as the names of columns. One that has no name is named by its position. */
  public List<String> names() {
    return IntStream.range(0, filled())
        .mapToObj(
            i ->
                fields.get(i).isBlank()
                    ? "_c" + i
                    : fields.get(i).replaceAll("^[\\s\\p{Z}]+|(?<![\\s\\p{Z}])[\\s\\p{Z}]++$", ""))
        .toList();
  }
}
