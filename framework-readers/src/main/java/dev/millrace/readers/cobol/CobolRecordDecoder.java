package dev.millrace.readers.cobol;

import dev.millrace.validation.Misfit;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Reads a record's values, by a tree of steps that is built once. An instance serves one thread.
 */
final class CobolRecordDecoder {
  private final CobolFormat format;
  private final CobolFieldDecoder values;
  private final CobolRecordDecodingState cursor;
  private final Step record;

  /** Reads an item at the cursor into some slots of a row. */
  private interface Step {
    void read(@Nullable Object[] row);
  }

  /** Reads an item that is one value, and moves the cursor past it. */
  private interface Value {
    @Nullable Object read();
  }

  /** The slots of one row, as they are handed out to steps. */
  private static final class Slots {
    private final boolean top;
    private int used;

    Slots(boolean top) {
      this.top = top;
    }
  }

  CobolRecordDecoder(CobolFormat format, CobolFieldDecoder values) {
    this.format = format;
    this.values = values;
    this.cursor = new CobolRecordDecodingState(format.record());
    this.record = sequence(format.record(), new Slots(true));
  }

  /** Fills the row. The cursor then says where the record's items ended, and what was wrong. */
  CobolRecordDecodingState read(byte[] bytes, int length, @Nullable Object[] row) {
    Arrays.fill(row, null);
    cursor.start(bytes, length);
    record.read(row);
    return cursor;
  }

  private Step step(CopybookField item, Slots slots) {
    if (item instanceof CopybookField.Alternatives alternatives) {
      return alternatives(alternatives, slots);
    }
    if (item instanceof CopybookField.Group group
        && (format.shape().dissolves(group) || CopybookSchema.isFiller(group))) {
      return sequence(group, slots);
    }
    Value value = value(item);
    if (CopybookSchema.isFiller(item)) {
      return row -> value.read();
    }
    int slot = slots.used++;
    boolean top = slots.top;
    return row -> {
      cursor.column = top ? slot : cursor.column;
      row[slot] = value.read();
    };
  }

  private Step sequence(CopybookField.Group group, Slots slots) {
    Step[] steps = group.parts().stream().map(part -> step(part, slots)).toArray(Step[]::new);
    return row -> {
      for (int i = 0; i < steps.length && !cursor.lost; i++) {
        steps[i].read(row);
      }
    };
  }

  private Value value(CopybookField item) {
    if (item instanceof CopybookField.Field field) {
      DataType type = format.shape().typeOf(field);
      boolean filler = CopybookSchema.isFiller(field);
      return () -> filler ? skip(field.size()) : field(field, type);
    }
    if (item instanceof CopybookField.Table table) {
      Value element = value(table.element());
      return () -> table(table, element);
    }
    Slots slots = new Slots(false);
    Step parts = sequence((CopybookField.Group) item, slots);
    return () -> {
      @Nullable Object[] struct = new Object[slots.used];
      parts.read(struct);
      return new GenericInternalRow(struct);
    };
  }

  private @Nullable Object skip(int bytes) {
    cursor.at += bytes;
    return null;
  }

  private @Nullable Object field(CopybookField.Field field, DataType type) {
    int at = cursor.at;
    cursor.places[field.id()] = at;
    cursor.at += field.size();
    if (cursor.at > cursor.length) {
      cursor.lose(
          "ends before the end of %s; check copybook, redefines and occursLayout"
              .formatted(field.name()));
      return null;
    }
    try {
      return values.of(field, type, cursor.bytes, at);
    } catch (Misfit e) {
      cursor.faults.add(
          new CobolRecordDecodingState.Fault(
              cursor.column,
              field.name() + " " + String.valueOf(e.getMessage()).replaceFirst("^not", "is not"),
              cursor.hex(at, cursor.at)));
      return null;
    }
  }

  private @Nullable Object table(CopybookField.Table table, Value element) {
    CopybookField.Field counter = table.counter();
    String count = counter == null ? null : spelling(counter, cursor.places[counter.id()]);
    int used =
        counter == null
            ? table.most()
            : count != null && count.matches("[0-9]{1,9}") ? Integer.parseInt(count) : -1;
    if (counter != null && (used < table.least() || used > table.most())) {
      cursor.lose(
          "%s is no number from %s to %s, so the size of %s is unknown"
              .formatted(counter.name(), table.least(), table.most(), table.name()));
      return null;
    }
    @Nullable Object[] elements = new Object[used];
    for (int i = 0; i < used && !cursor.lost; i++) {
      elements[i] = element.read();
    }
    if (format.occurs() == CobolFormat.Occurs.FULL) {
      int spare = (table.most() - used) * table.element().size();
      cursor.unused += spare;
      cursor.unusedHoldData |=
          !values.isPadding(cursor.bytes, cursor.at, Math.min(cursor.length, cursor.at + spare));
      skip(spare);
    }
    return new GenericArrayData(elements);
  }

  private Step alternatives(CopybookField.Alternatives item, Slots slots) {
    int[] firsts = new int[item.parts().size() + 1];
    Step[] steps = new Step[item.parts().size()];
    for (int i = 0; i < steps.length; i++) {
      firsts[i] = slots.used;
      steps[i] = step(item.parts().get(i), slots);
    }
    firsts[steps.length] = slots.used;
    int size = item.size();
    Optional<CobolRedefinesSelector.Choice> choice = format.choices().among(item);
    return row -> {
      int start = cursor.at;
      if (choice.isPresent()) {
        chosen(choice.get(), steps, row);
      } else {
        any(steps, firsts, row);
      }
      cursor.at = start + size;
    };
  }

  private void chosen(CobolRedefinesSelector.Choice choice, Step[] steps, @Nullable Object[] row) {
    CopybookField.Field by = choice.by();
    int inside = by.offset() - choice.among().offset();
    Integer index =
        choice
            .alternatives()
            .get(spelling(by, inside >= 0 ? cursor.at + inside : cursor.places[by.id()]));
    if (index == null) {
      cursor.lose("%s has a value that redefines does not list".formatted(by.name()));
    } else {
      steps[index].read(row);
    }
  }

  /**
   * With nothing to choose by, each alternative that the bytes do not fit is null. One must fit.
   */
  private void any(Step[] steps, int[] firsts, @Nullable Object[] row) {
    int start = cursor.at;
    int known = cursor.faults.size();
    List<CobolRecordDecodingState.Fault> ofFirst = List.of();
    boolean fits = false;
    for (int i = 0; i < steps.length; i++) {
      cursor.at = start;
      steps[i].read(row);
      List<CobolRecordDecodingState.Fault> found =
          cursor.faults.subList(known, cursor.faults.size());
      // A filler would fit anything.
      fits |= found.isEmpty() && (firsts[i] < firsts[i + 1] || firsts[0] == firsts[steps.length]);
      if (!found.isEmpty()) {
        ofFirst = ofFirst.isEmpty() ? List.copyOf(found) : ofFirst;
        Arrays.fill(row, firsts[i], firsts[i + 1], null);
        found.clear();
        cursor.lost = false;
      }
    }
    if (!fits) {
      cursor.faults.addAll(ofFirst);
    }
  }

  /** The value of a field that steers the reading; null if it has none. */
  private @Nullable String spelling(CopybookField.Field field, int at) {
    try {
      if (at + field.size() > cursor.length) {
        return null;
      }
      if (field.isText()) {
        return values.text(field, cursor.bytes, at);
      }
      BigDecimal number = values.number(field, cursor.bytes, at);
      return number == null ? null : CobolRedefinesSelector.spelling(number);
    } catch (Misfit e) {
      return null;
    }
  }
}
