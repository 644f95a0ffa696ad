package dev.millrace.readers.cobol;

import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A part of a record, with its place in the longest layout. Alternatives share theirs. */
sealed interface CopybookField extends Serializable {
  String FILLER = "FILLER";

  /** The longest record, in bytes. */
  int MAX_SIZE = 16 << 20;

  String name();

  int offset();

  int size();

  /** The items directly inside it. */
  List<CopybookField> parts();

  /** It and all that is inside it, in the copybook's order. */
  default Stream<CopybookField> all() {
    return Stream.concat(Stream.of(this), parts().stream().flatMap(CopybookField::all));
  }

  /**
   * An elementary item.
   *
   * @param id its number among the record's fields
   * @param path the names of the groups above it and its own, joined by dots
   */
  record Field(
      int id,
      String name,
      String path,
      int offset,
      int size,
      CobolPictureClause picture,
      CobolUsageClause usage,
      CopybookEntry.Sign sign,
      boolean blankWhenZero)
      implements CopybookField {
    @Override
    public List<CopybookField> parts() {
      return List.of();
    }

    boolean isText() {
      return picture.kind() == CobolPictureClause.Kind.TEXT;
    }

    /** Whether a name, perhaps with some of its groups before it, means this field. */
    boolean isCalled(String dotted) {
      return ("." + path)
          .matches(
              Arrays.stream(dotted.split("\\.", -1))
                  .map(part -> "\\." + Pattern.quote(part))
                  .collect(joining("(\\..*)?", ".*", "")));
    }
  }

  /** Items that follow each other. */
  record Group(String name, int offset, int size, List<CopybookField> parts)
      implements CopybookField {}

  /** An OCCURS. With a counter, a record has from {@code least} to {@code most} elements. */
  record Table(CopybookField element, int least, int most, @Nullable Field counter)
      implements CopybookField {
    @Override
    public String name() {
      return element.name();
    }

    @Override
    public int offset() {
      return element.offset();
    }

    @Override
    public int size() {
      return element.size() * most;
    }

    @Override
    public List<CopybookField> parts() {
      return List.of(element);
    }
  }

  /** An item and those that redefine it. */
  record Alternatives(List<CopybookField> parts) implements CopybookField {
    @Override
    public String name() {
      return parts.get(0).name();
    }

    @Override
    public int offset() {
      return parts.get(0).offset();
    }

    @Override
    public int size() {
      return parts.stream().mapToInt(CopybookField::size).max().orElseThrow();
    }
  }
}
