package dev.millrace.readers.cobol;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DecimalType;

/** Works out the place and size of each of a copybook's entries. */
final class Copybook {
  private static final Entry.Sign OVERPUNCHED_LAST = new Entry.Sign(false, false);

  private final Machine machine;
  private final List<Item.Field> fields = new ArrayList<>();

  /** What an entry takes over from the groups above it. */
  private record Above(String path, Usage usage, Entry.Sign sign) {
    Above with(Entry entry) {
      return new Above(
          path.isEmpty() ? entry.name : path + "." + entry.name,
          requireNonNullElse(entry.usage, usage),
          requireNonNullElse(entry.sign, sign));
    }
  }

  private Copybook(Machine machine) {
    this.machine = machine;
  }

  /**
   * The record. A single 01 level is dropped, and several are alternatives. Throws
   * IllegalArgumentException with the line of what it cannot read.
   */
  static Item.Group parse(String text, Optional<Tokens.Margins> margins, Machine machine) {
    List<Entry> entries = Entry.parse(new Tokens(text, margins)).children;
    entries.stream()
        .skip(1)
        .filter(entry -> entry.level == 1)
        .forEach(entry -> entry.redefines = entries.get(0).name);
    Item.Group record =
        new Copybook(machine).group("", entries, 0, new Above("", Usage.DISPLAY, OVERPUNCHED_LAST));
    return entries.size() == 1
            && entries.get(0).level == 1
            && record.parts().get(0) instanceof Item.Group only
        ? only
        : record;
  }

  private Item.Group group(String name, List<Entry> entries, int offset, Above above) {
    List<Item> parts = new ArrayList<>();
    int end = offset;
    for (Entry entry : entries) {
      if (entry.redefines == null) {
        parts.add(item(entry, end, above.with(entry)));
      } else {
        List<Item> shared = redefined(entry, parts);
        shared.add(item(entry, shared.get(0).offset(), above.with(entry)));
        if (shared.stream()
                .flatMap(Item::all)
                .anyMatch(it -> it instanceof Item.Table table && table.counter() != null)
            && entry.level > 1) {
          throw Tokens.fault(
              entry.line,
              "REDEFINES of or with a DEPENDING ON is not supported. Keep one of the alternatives");
        }
        parts.set(parts.size() - 1, new Item.Alternatives(List.copyOf(shared)));
      }
      Item last = parts.get(parts.size() - 1);
      end = bounded(entry, (long) last.offset() + last.size());
    }
    return new Item.Group(name, offset, end - offset, List.copyOf(parts));
  }

  private static List<Item> redefined(Entry entry, List<Item> before) {
    Item last = before.isEmpty() ? null : before.get(before.size() - 1);
    List<Item> shared =
        new ArrayList<>(
            last instanceof Item.Alternatives known
                ? known.parts()
                : Stream.ofNullable(last).toList());
    if (shared.stream().noneMatch(item -> item.name().equals(entry.redefines))) {
      throw Tokens.fault(
          entry.line,
          "%s is not the item just before this one at its level. Correct REDEFINES"
              .formatted(entry.redefines));
    }
    return shared;
  }

  private Item item(Entry entry, int offset, Above here) {
    if (entry.picture != null && !entry.children.isEmpty()) {
      throw Tokens.fault(
          entry.line,
          "%s has both a PICTURE and items below it. Correct the levels".formatted(entry.name));
    }
    Item.Field counter = entry.dependingOn == null ? null : counter(entry, entry.dependingOn);
    Item element =
        entry.children.isEmpty()
            ? field(entry, offset, here)
            : group(entry.name, entry.children, offset, here);
    bounded(entry, (long) element.size() * entry.occurs);
    return entry.occurs == 0
        ? element
        : new Item.Table(element, entry.leastOccurs, entry.occurs, counter);
  }

  private Item.Field counter(Entry entry, String name) {
    return fields.stream()
        .filter(
            field ->
                entry.occurs > 0
                    && field.isCalled(name)
                    && field.picture().digits() > 0
                    && field.picture().scale() == 0)
        .reduce((earlier, later) -> later)
        .orElseThrow(
            () ->
                Tokens.fault(
                    entry.line,
                    "DEPENDING ON needs OCCURS, and a whole number %s before it. Correct it"
                        .formatted(name)));
  }

  private Item.Field field(Entry entry, int offset, Above here) {
    Usage usage = here.usage();
    Picture picture = picture(entry, usage);
    int size =
        switch (usage) {
          case DISPLAY ->
              picture.size()
                  + (picture.kind() != Picture.Kind.TEXT
                          && here.sign().separate()
                          && (picture.signed() || entry.sign != null)
                      ? 1
                      : 0);
          case BINARY, NATIVE_BINARY -> machine.binarySize(picture.digits());
          case PACKED -> picture.digits() / 2 + 1;
          case FLOAT -> Float.BYTES;
          case DOUBLE -> Double.BYTES;
        };
    Entry.Sign sign =
        new Entry.Sign(here.sign().leading(), usage == Usage.DISPLAY && size > picture.size());
    fields.add(
        new Item.Field(
            fields.size(),
            entry.name,
            here.path(),
            offset,
            size,
            picture,
            usage,
            sign,
            entry.blankWhenZero));
    return fields.get(fields.size() - 1);
  }

  private static Picture picture(Entry entry, Usage usage) {
    boolean floating = usage == Usage.FLOAT || usage == Usage.DOUBLE;
    try {
      if (floating == (entry.picture != null)) {
        throw new IllegalArgumentException(
            entry.name
                + (floating
                    ? " is floating, so it can have no PICTURE. Remove that"
                    : " has no PICTURE. Add one"));
      }
      Picture picture = entry.picture == null ? Picture.NONE : Picture.parse(entry.picture);
      if (usage != Usage.DISPLAY && picture.kind() != Picture.Kind.NUMBER) {
        throw new IllegalArgumentException(
            "the USAGE of %s needs a PICTURE of 9s. Correct one of them".formatted(entry.name));
      }
      if (picture.precision() > DecimalType.MAX_PRECISION()) {
        throw new IllegalArgumentException(
            "%s has more than 38 digits. Describe the same bytes as X".formatted(entry.name));
      }
      return picture;
    } catch (IllegalArgumentException e) {
      throw Tokens.fault(entry.line, String.valueOf(e.getMessage()));
    }
  }

  private static int bounded(Entry entry, long size) {
    if (size > Item.MAX_SIZE) {
      throw Tokens.fault(
          entry.line, "the record passes the limit of 16 MB here. Correct the sizes");
    }
    return (int) size;
  }
}
