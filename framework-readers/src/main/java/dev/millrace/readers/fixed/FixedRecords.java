package dev.millrace.readers.fixed;

import dev.millrace.readers.chars.Binding;
import dev.millrace.readers.chars.Cells;
import dev.millrace.readers.chars.LineRecords;
import dev.millrace.readers.chars.Lines;
import dev.millrace.spi.Values;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rows of one split of fixed-width text. */
final class FixedRecords extends LineRecords {
  private final FixedWidthFormat format;

  private final Binding binding;
  private final @Nullable Slot[] slotOf;
  private final Ruler ruler;
  private final Ruler other;
  private final int shortest;

  FixedRecords(FixedWidthFormat format, Lines lines, Binding binding, Cells cells) {
    super(lines, cells);
    Charset charset = Charset.forName(format.lines().charset());
    boolean bytes = format.unit() == FixedWidthFormat.Unit.BYTES;
    this.format = format;

    this.binding = binding;
    this.slotOf =
        Arrays.stream(binding.fields())
            .mapToObj(field -> field < 0 ? null : format.slots().get(field))
            .toArray(Slot[]::new);
    this.ruler = new Ruler(charset, format.unit());
    this.other =
        new Ruler(charset, bytes ? FixedWidthFormat.Unit.CHARACTERS : FixedWidthFormat.Unit.BYTES);
    this.shortest =
        format.slots().stream()
            .mapToInt(Slot::start)
            .sorted()
            .limit(format.least())
            .max()
            .orElse(0);
  }

  @Override
  protected void fill(char[] text) {

    String fault = fault(text, ruler.measure(text));
    for (int column = 0; fault == null && column < slotOf.length; column++) {
      Slot slot = slotOf[column];
      if (slot != null) {
        int start = ruler.place(slot.start());
        int end = ruler.place(slot.end());
        if (start == Ruler.INSIDE || end == Ruler.INSIDE) {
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
    String unit = Values.label(format.unit());
    // This alone tells a line whose fields have shifted from one whose last field is short.
    if (format.length() != Slot.OPEN && other.measure(text) == format.length()) {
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
    return end == Ruler.INSIDE || !new String(text, end, text.length - end).isBlank()
        ? "is longer than the record length of %s %s; check unit and fields, or set length"
            .formatted(format.length(), unit)
        : null;
  }
}
