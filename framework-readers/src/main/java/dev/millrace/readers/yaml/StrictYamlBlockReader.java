package dev.millrace.readers.yaml;

import dev.millrace.support.text.NameSuggestions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** The keys of one block, in any letter case. Each must be taken, or it is refused. */
public final class StrictYamlBlockReader {
  private final YamlKeyValueWithLine owner;
  private final Set<String> asked = new TreeSet<>();
  private final Map<String, YamlKeyValueWithLine> left = new LinkedHashMap<>();

  public StrictYamlBlockReader(YamlKeyValueWithLine owner) {
    this.owner = owner;
    for (YamlKeyValueWithLine entry :
        owner.isBlock() ? owner.children() : List.<YamlKeyValueWithLine>of()) {
      if (!entry.isNull() && left.put(entry.key().toLowerCase(Locale.ROOT), entry) != null) {
        entry.refuse("the key is there twice. Remove one");
      }
    }
  }

  public YamlKeyValueWithLine owner() {
    return owner;
  }

  public Optional<YamlKeyValueWithLine> take(String key) {
    asked.add(key);
    return Optional.ofNullable(left.remove(key.toLowerCase(Locale.ROOT)));
  }

  public Optional<YamlKeyValueWithLine> require(String key) {
    Optional<YamlKeyValueWithLine> entry = take(key);
    if (entry.isEmpty()) {
      owner.refuse(key + " is missing. Add it");
    }
    return entry;
  }

  /** All that are left and start in this way. */
  public List<YamlKeyValueWithLine> takeAll(String prefix) {
    return List.copyOf(left.keySet()).stream()
        .filter(key -> key.startsWith(prefix))
        .flatMap(key -> take(key).stream())
        .toList();
  }

  /** Refuses each key that was not taken. */
  public void finish() {
    List<String> known = List.copyOf(asked);
    takeAll("")
        .forEach(
            entry ->
                entry.refuse(
                    "Millrace has no such key in %s. %s"
                        .formatted(owner.key(), NameSuggestions.suggest(entry.key(), known))));
  }
}
