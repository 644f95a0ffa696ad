package dev.millrace.readers.fixed;

import dev.millrace.readers.chars.HeaderColumnMapping;
import dev.millrace.readers.chars.LineRecordReader;
import dev.millrace.readers.chars.NonBlankLineReader;
import dev.millrace.readers.chars.ParsedTextFieldValues;
import dev.millrace.spi.ConfigValues;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rows of one split of fixed-width text. */
final class FixedWidthRecordReader extends LineRecordReader {
  private final FixedWidthFormat format;

  private final HeaderColumnMapping binding;
  private final @Nullable FixedWidthField[] slotOf;
  private final FixedWidthOffsetFinder ruler;
  private final FixedWidthOffsetFinder other;
  private final int shortest;

  FixedWidthRecordReader(
      FixedWidthFormat format,
      NonBlankLineReader lines,
      HeaderColumnMapping binding,
      ParsedTextFieldValues cells) {
    super(lines, cells);
    Charset charset = Charset.forName(format.lines().charset());
    boolean bytes = format.unit() == FixedWidthFormat.Unit.BYTES;
    this.format = format;

    this.binding = binding;
    this.slotOf =
        Arrays.stream(binding.fields())
            .mapToObj(field -> field < 0 ? null : format.slots().get(field))
            .toArray(FixedWidthField[]::new);
    this.ruler = new FixedWidthOffsetFinder(charset, format.unit());
    this.other =
        new FixedWidthOffsetFinder(
            charset, bytes ? FixedWidthFormat.Unit.CHARACTERS : FixedWidthFormat.Unit.BYTES);
    this.shortest =
        format.slots().stream()
            .mapToInt(FixedWidthField::start)
            .sorted()
            .limit(format.least())
            .max()
            .orElse(0);
  }

  @Override
  protected void fill(char[] text) {

    String fault = fault(text, ruler.measure(text));
    for (int column = 0; fault == null && column < slotOf.length; column++) {
      FixedWidthField slot = slotOf[column];
      if (slot != null) {
        int start = ruler.place(slot.start());
        int end = ruler.place(slot.end());
        if (start == FixedWidthOffsetFinder.INSIDE || end == FixedWidthOffsetFinder.INSIDE) {
          fault =
              "has a character across an edge of %s; check unit and fields".formatted(slot.name());
          cells.begin(text);
        } else {
          cells.set(column, start, end, false);
        }
      }
    }
    if (fault != null) {
      cells.malformed(fault);
    }
  }

  @Override
  public Set<String> unreadColumns() {
    return binding.unread();
  }

  private @Nullable String fault(char[] text, int length) {
    if (length == format.length()) {
      return null;
    }
    String unit = ConfigValues.label(format.unit());
    // This alone tells a line whose fields have shifted from one whose last field is short.
    if (format.length() != FixedWidthField.OPEN && other.measure(text) == format.length()) {
      return "has the record length of %s in %s, but not in %s; check unit"
          .formatted(
              format.length(),
              format.unit() == FixedWidthFormat.Unit.BYTES ? "characters" : "bytes",
              unit);
    }
    if (length < shortest) {
      return "is shorter than %s %s, so it lacks a field; to allow that set minimumColumn"
          .formatted(shortest, unit);
    }
    int end = ruler.place(format.length());
    return end == FixedWidthOffsetFinder.INSIDE
            || !new String(text, end, text.length - end).isBlank()
        ? "is longer than the record length of %s %s; check unit and fields, or set length"
            .formatted(format.length(), unit)
        : null;
  }
}
