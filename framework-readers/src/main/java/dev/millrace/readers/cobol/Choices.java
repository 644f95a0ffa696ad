package dev.millrace.readers.cobol;

import dev.millrace.support.Words;
import dev.millrace.validation.ColumnNames;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;

/**
 * Which field chooses among the alternatives of each REDEFINES, and which of its values means
 * which.
 *
 * @param choices one for each REDEFINES that the config speaks of
 */
record Choices(List<Choice> choices) implements Serializable {

  /**
   * The map gives the alternative's index for each value, with numbers in their shortest spelling.
   */
  record Choice(Item.Alternatives among, Item.Field by, Map<String, Integer> alternatives)
      implements Serializable {
    boolean separates(Item one, Item other) {
      return among.all().anyMatch(one::equals)
          && among.parts().stream()
              .noneMatch(
                  part -> part.all().anyMatch(one::equals) && part.all().anyMatch(other::equals))
          && among.all().anyMatch(other::equals);
    }
  }

  /** Reads entries such as {@code SEGMENT-ID.C = COMPANY}, or throws IllegalArgumentException. */
  static Choices of(Map<String, String> config, Item.Group record) {
    Map<Item.Alternatives, Choice> choices = new LinkedHashMap<>();
    config.forEach(
        (key, targets) -> {
          Item.Field by =
              (Item.Field)
                  find(
                      record,
                      StringUtils.substringBefore(key, "."),
                      item -> item instanceof Item.Field ? List.of(item) : List.of(),
                      "field");
          String value = StringUtils.substringAfter(key, ".");
          for (String target : targets.split(",", -1)) {
            Item.Alternatives among =
                (Item.Alternatives)
                    find(
                        record,
                        target,
                        item -> item instanceof Item.Alternatives ? item.parts() : List.of(),
                        "alternative");
            Choice choice =
                choices.computeIfAbsent(among, it -> new Choice(it, by, new HashMap<>()));
            int index =
                among.parts().stream()
                    .map(part -> ColumnNames.key(part.name()))
                    .toList()
                    .indexOf(ColumnNames.key(target));
            if (!choice.by().equals(by)
                || choice.alternatives().put(spelling(by, value), index) != null) {
              throw new IllegalArgumentException(
                  "the alternatives of %s are chosen twice. Keep one field, and one alternative for each value"
                      .formatted(among.name()));
            }
            if (by.offset() >= among.offset() + among.size()) {
              throw new IllegalArgumentException(
                  "%s comes after %s. Choose by a field before it, or inside it"
                      .formatted(by.name(), among.name()));
            }
          }
        });
    return new Choices(List.copyOf(choices.values()));
  }

  static String spelling(BigDecimal number) {
    return number.stripTrailingZeros().toPlainString();
  }

  Optional<Choice> among(Item.Alternatives alternatives) {
    return choices.stream().filter(choice -> choice.among().equals(alternatives)).findFirst();
  }

  private static String spelling(Item.Field by, String value) {
    if (!by.isText() && (by.picture().digits() == 0 || !value.matches("[-+]?[0-9]{1,38}"))) {
      throw new IllegalArgumentException(
          "%s is a number, and \"%s\" is no whole one. Write it like %1$s { 1 = NAME }"
              .formatted(by.name(), value));
    }
    return by.isText() ? value.strip() : spelling(new BigDecimal(value));
  }

  private static Item find(
      Item.Group record, String name, Function<Item, List<Item>> named, String what) {
    return record
        .all()
        .filter(
            item ->
                named.apply(item).stream()
                    .anyMatch(it -> ColumnNames.key(it.name()).equals(ColumnNames.key(name))))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "the copybook has no %s %s. Choose from %s"
                        .formatted(
                            what,
                            name,
                            Words.some(
                                record
                                    .all()
                                    .flatMap(item -> named.apply(item).stream())
                                    .map(Item::name)
                                    .toList()))));
  }
}
