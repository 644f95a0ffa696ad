package dev.millrace.readers.cobol;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The columns that a record's items become. */
record CopybookSchema(boolean tree, String prefix, CobolFieldDecoder.Style style)
    implements Serializable {

  /** A column, and the item that it comes from. */
  private record Named(List<String> path, DataType type, CopybookField item) {}

  /**
   * Names that flat columns would share get their groups' names before them, as far as is needed.
   */
  StructType columns(CopybookField.Group group) {
    List<Named> all = group.parts().stream().flatMap(part -> of(part, List.of())).toList();
    Map<String, Long> uses =
        all.stream()
            .flatMap(
                column ->
                    IntStream.range(0, column.path().size()).mapToObj(from -> name(column, from)))
            .collect(Collectors.groupingBy(name -> name, Collectors.counting()));
    return new StructType(
        all.stream()
            .map(
                column ->
                    IntStream.iterate(column.path().size() - 1, from -> from >= 0, from -> from - 1)
                        .mapToObj(from -> name(column, from))
                        .filter(
                            name ->
                                Objects.equals(uses.get(name), 1L)
                                    || (name.equals(name(column, 0))
                                        && all.stream()
                                                .filter(it -> name(it, 0).equals(name))
                                                .count()
                                            == 1))
                        .findFirst()
                        .map(name -> DataTypes.createStructField(name, column.type(), true))
                        .orElseThrow(
                            () ->
                                new IllegalArgumentException(
                                    "two items would be the column %s. Rename one"
                                        .formatted(name(column, 0)))))
            .toArray(StructField[]::new));
  }

  /** The item of each of {@link #columns}. */
  List<CopybookField> items(CopybookField.Group group) {
    return group.parts().stream().flatMap(part -> of(part, List.of())).map(Named::item).toList();
  }

  /** Whether a group's parts stand beside its neighbours, and not in a struct. */
  boolean dissolves(CopybookField.Group group) {
    return !tree || group.name().equals(CopybookField.FILLER);
  }

  /** Whether an item gives no column. */
  static boolean isFiller(CopybookField item) {
    return item.all()
        .noneMatch(
            it -> it instanceof CopybookField.Field && !it.name().equals(CopybookField.FILLER));
  }

  /** The type of an item that is one value. */
  DataType typeOf(CopybookField item) {
    if (item instanceof CopybookField.Field field) {
      return style.typeOf(field);
    }
    return item instanceof CopybookField.Table table
        ? DataTypes.createArrayType(typeOf(table.element()))
        : columns((CopybookField.Group) item);
  }

  private Stream<Named> of(CopybookField item, List<String> above) {
    if (isFiller(item)) {
      return Stream.of();
    }
    if (item instanceof CopybookField.Alternatives) {
      return item.parts().stream().flatMap(part -> of(part, above));
    }
    String bare =
        item.name().startsWith(prefix)
            ? StringUtils.stripStart(item.name().substring(prefix.length()), "-_")
            : "";
    List<String> path =
        Stream.concat(
                above.stream(),
                Stream.of((bare.isEmpty() ? item.name() : bare).replace('-', '_').replace(":", "")))
            .toList();
    return item instanceof CopybookField.Group group && dissolves(group)
        ? group.parts().stream().flatMap(part -> of(part, path))
        : Stream.of(new Named(path, typeOf(item), item));
  }

  private static String name(Named column, int from) {
    return String.join("_", column.path().subList(from, column.path().size()));
  }
}
