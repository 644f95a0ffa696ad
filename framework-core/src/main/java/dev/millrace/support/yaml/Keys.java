package dev.millrace.support.yaml;

import dev.millrace.support.Names;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** The keys of one block, in any letter case. Each must be taken, or it is refused. */
public final class Keys {
  private final Entry owner;
  private final Set<String> asked = new TreeSet<>();
  private final Map<String, Entry> left = new LinkedHashMap<>();

  public Keys(Entry owner) {
    this.owner = owner;
    for (Entry entry : owner.isBlock() ? owner.children() : List.<Entry>of()) {
      if (!entry.isNull() && left.put(entry.key().toLowerCase(Locale.ROOT), entry) != null) {
        entry.refuse("the key is there twice. Remove one");
      }
    }
  }

  public Entry owner() {
    return owner;
  }

  public Optional<Entry> take(String key) {
    asked.add(key);
    return Optional.ofNullable(left.remove(key.toLowerCase(Locale.ROOT)));
  }

  public Optional<Entry> require(String key) {
    Optional<Entry> entry = take(key);
    if (entry.isEmpty()) {
      owner.refuse(key + " is missing. Add it");
    }
    return entry;
  }

  /** All that are left and start in this way. */
  public List<Entry> takeAll(String prefix) {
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
                        .formatted(owner.key(), Names.suggest(entry.key(), known))));
  }
}
