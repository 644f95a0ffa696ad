package dev.millrace.readers.cobol;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DecimalType;

/** Works out the place and size of each of a copybook's entries. */
final class Copybook {
  private static final CopybookEntry.Sign OVERPUNCHED_LAST = new CopybookEntry.Sign(false, false);

  private final CobolDataOriginPlatform machine;
  private final List<CopybookField.Field> fields = new ArrayList<>();

  /** What an entry takes over from the groups above it. */
  private record Above(String path, CobolUsageClause usage, CopybookEntry.Sign sign) {
    Above with(CopybookEntry entry) {
      return new Above(
          path.isEmpty() ? entry.name : path + "." + entry.name,
          requireNonNullElse(entry.usage, usage),
          requireNonNullElse(entry.sign, sign));
    }
  }

  private Copybook(CobolDataOriginPlatform machine) {
    this.machine = machine;
  }

  /**
   * The record. A single 01 level is dropped, and several are alternatives. Throws
   * IllegalArgumentException with the line of what it cannot read.
   */
  static CopybookField.Group parse(
      String text, Optional<CopybookTokenizer.Margins> margins, CobolDataOriginPlatform machine) {
    List<CopybookEntry> entries =
        CopybookEntry.parse(new CopybookTokenizer(text, margins)).children;
    entries.stream()
        .skip(1)
        .filter(entry -> entry.level == 1)
        .forEach(entry -> entry.redefines = entries.get(0).name);
    CopybookField.Group record =
        new Copybook(machine)
            .group("", entries, 0, new Above("", CobolUsageClause.DISPLAY, OVERPUNCHED_LAST));
    return entries.size() == 1
            && entries.get(0).level == 1
            && record.parts().get(0) instanceof CopybookField.Group only
        ? only
        : record;
  }

  private CopybookField.Group group(
      String name, List<CopybookEntry> entries, int offset, Above above) {
    List<CopybookField> parts = new ArrayList<>();
    int end = offset;
    for (CopybookEntry entry : entries) {
      if (entry.redefines == null) {
        parts.add(item(entry, end, above.with(entry)));
      } else {
        List<CopybookField> shared = redefined(entry, parts);
        shared.add(item(entry, shared.get(0).offset(), above.with(entry)));
        if (shared.stream()
                .flatMap(CopybookField::all)
                .anyMatch(it -> it instanceof CopybookField.Table table && table.counter() != null)
            && entry.level > 1) {
          throw CopybookTokenizer.fault(
              entry.line,
              "REDEFINES of or with a DEPENDING ON is not supported. Keep one of the alternatives");
        }
        parts.set(parts.size() - 1, new CopybookField.Alternatives(List.copyOf(shared)));
      }
      CopybookField last = parts.get(parts.size() - 1);
      end = bounded(entry, (long) last.offset() + last.size());
    }
    return new CopybookField.Group(name, offset, end - offset, List.copyOf(parts));
  }

  private static List<CopybookField> redefined(CopybookEntry entry, List<CopybookField> before) {
    CopybookField last = before.isEmpty() ? null : before.get(before.size() - 1);
    List<CopybookField> shared =
        new ArrayList<>(
            last instanceof CopybookField.Alternatives known
                ? known.parts()
                : Stream.ofNullable(last).toList());
    if (shared.stream().noneMatch(item -> item.name().equals(entry.redefines))) {
      throw CopybookTokenizer.fault(
          entry.line,
          "%s is not the item just before this one at its level. Correct REDEFINES"
              .formatted(entry.redefines));
    }
    return shared;
  }

  private CopybookField item(CopybookEntry entry, int offset, Above here) {
    if (entry.picture != null && !entry.children.isEmpty()) {
      throw CopybookTokenizer.fault(
          entry.line,
          "%s has both a PICTURE and items below it. Correct the levels".formatted(entry.name));
    }
    CopybookField.Field counter =
        entry.dependingOn == null ? null : counter(entry, entry.dependingOn);
    CopybookField element =
        entry.children.isEmpty()
            ? field(entry, offset, here)
            : group(entry.name, entry.children, offset, here);
    bounded(entry, (long) element.size() * entry.occurs);
    return entry.occurs == 0
        ? element
        : new CopybookField.Table(element, entry.leastOccurs, entry.occurs, counter);
  }

  private CopybookField.Field counter(CopybookEntry entry, String name) {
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
                CopybookTokenizer.fault(
                    entry.line,
                    "DEPENDING ON needs OCCURS, and a whole number %s before it. Correct it"
                        .formatted(name)));
  }

  private CopybookField.Field field(CopybookEntry entry, int offset, Above here) {
    CobolUsageClause usage = here.usage();
    CobolPictureClause picture = picture(entry, usage);
    int size =
        switch (usage) {
          case DISPLAY ->
              picture.size()
                  + (picture.kind() != CobolPictureClause.Kind.TEXT
                          && here.sign().separate()
                          && (picture.signed() || entry.sign != null)
                      ? 1
                      : 0);
          case BINARY, NATIVE_BINARY -> machine.binarySize(picture.digits());
          case PACKED -> picture.digits() / 2 + 1;
          case FLOAT -> Float.BYTES;
          case DOUBLE -> Double.BYTES;
        };
    CopybookEntry.Sign sign =
        new CopybookEntry.Sign(
            here.sign().leading(), usage == CobolUsageClause.DISPLAY && size > picture.size());
    fields.add(
        new CopybookField.Field(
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

  private static CobolPictureClause picture(CopybookEntry entry, CobolUsageClause usage) {
    boolean floating = usage == CobolUsageClause.FLOAT || usage == CobolUsageClause.DOUBLE;
    try {
      if (floating == (entry.picture != null)) {
        throw new IllegalArgumentException(
            entry.name
                + (floating
                    ? " is floating, so it can have no PICTURE. Remove that"
                    : " has no PICTURE. Add one"));
      }
      CobolPictureClause picture =
          entry.picture == null ? CobolPictureClause.NONE : CobolPictureClause.parse(entry.picture);
      if (usage != CobolUsageClause.DISPLAY && picture.kind() != CobolPictureClause.Kind.NUMBER) {
        throw new IllegalArgumentException(
            "the USAGE of %s needs a PICTURE of 9s. Correct one of them".formatted(entry.name));
      }
      if (picture.precision() > DecimalType.MAX_PRECISION()) {
        throw new IllegalArgumentException(
            "%s has more than 38 digits. Describe the same bytes as X".formatted(entry.name));
      }
      return picture;
    } catch (IllegalArgumentException e) {
      throw CopybookTokenizer.fault(entry.line, String.valueOf(e.getMessage()));
    }
  }

  private static int bounded(CopybookEntry entry, long size) {
    if (size > CopybookField.MAX_SIZE) {
      throw CopybookTokenizer.fault(
          entry.line, "the record passes the limit of 16 MB here. Correct the sizes");
    }
    return (int) size;
  }
}
