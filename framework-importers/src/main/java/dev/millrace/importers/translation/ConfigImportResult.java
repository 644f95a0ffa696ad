package dev.millrace.importers.translation;

import static java.util.stream.Collectors.joining;

import dev.millrace.InvalidConfigException;
import dev.millrace.readers.yaml.YamlProblems;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** What comes of one file: configs and notes, or else all that cannot be expressed. */
public final class ConfigImportResult implements YamlProblems {
  private final String origin;
  private final String name;
  private final Map<String, HoconBuilder> files = new LinkedHashMap<>();
  private final SortedMap<Integer, Set<String>> refusals = new TreeMap<>();
  private final Set<String> notes = new LinkedHashSet<>();

  public ConfigImportResult(String origin, String name) {
    this.origin = origin;
    this.name = name;
  }

  /** That of the main workflow. */
  public String name() {
    return name;
  }

  /** Adds a config, named without its extension. */
  public void add(String file, HoconBuilder content) {
    files.put(file + ".conf", content);
  }

  @Override
  public void refuse(int line, String what) {
    refusals
        .computeIfAbsent(line, it -> new LinkedHashSet<>())
        .add("%s:%s: %s%s".formatted(origin, line, what, what.endsWith("?") ? "" : "."));
  }

  @Override
  public void note(int line, String what) {
    notes.add("%s:%s: %s.".formatted(origin, line, what));
  }

  public Set<String> notes() {
    return notes;
  }

  /** Each file's text by its name; or InvalidConfigException. */
  public Map<String, String> files() {
    if (!refusals.isEmpty()) {
      throw new InvalidConfigException(
          Stream.concat(
                  refusals.values().stream().flatMap(Set::stream),
                  Stream.of("Nothing was written."))
              .toList());
    }
    String header =
        Stream.concat(Stream.of("Imported from " + origin + "."), notes.stream())
            .map(line -> "# " + StringUtils.normalizeSpace(line) + "\n")
            .collect(joining());
    Map<String, String> texts = new LinkedHashMap<>();
    files.forEach((file, content) -> texts.put(file, header + "\n" + content.render("")));
    return texts;
  }
}
