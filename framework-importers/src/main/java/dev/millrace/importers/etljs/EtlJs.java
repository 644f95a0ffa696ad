package dev.millrace.importers.etljs;

import dev.millrace.importers.Conf;
import dev.millrace.importers.Translation;
import dev.millrace.support.yaml.Entry;
import dev.millrace.support.yaml.Keys;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Lays out the activities of an etl-js template as workflows of tasks alone. */
public final class EtlJs {
  private static final int MOST_TASKS = 10_000;

  private final Translation result;
  private final Map<String, Entry> activities = new LinkedHashMap<>();
  private final Map<String, Entry> sets = new LinkedHashMap<>();
  private final Set<String> used = new HashSet<>();
  private Tags tags = new Tags(Optional.empty());
  private int steps;

  public EtlJs(Translation result) {
    this.result = result;
  }

  /** Gives the workflow to run. */
  public List<String> translate(Entry root) {
    for (Entry entry : root.children()) {
      switch (entry.key()) {
        case "variables" -> tags = new Tags(Optional.of(entry));
        case "etl" -> sets.put("default", entry);
        case "etlSets" -> entry.children().forEach(set -> sets.put(set.key(), set));
        default -> activities.put(entry.key(), entry);
      }
    }
    List<Entry> mods =
        activities.values().stream().filter(it -> Mods.NAMES.contains(it.key())).toList();
    mods.forEach(mod -> used.add(mod.key()));
    Entry main = sets.get("default");
    // With no list of activities, etl-js runs only the first.
    workflow(
        root,
        "",
        Stream.concat(
                mods.stream(),
                main != null
                    ? members(main, Set.of()).stream()
                    : activities.values().stream().limit(mods.isEmpty() ? 1 : 0))
            .toList());
    sets.values().stream()
        .filter(set -> !set.equals(main))
        .forEach(set -> workflow(set, "_" + set.key(), members(set, Set.of())));
    List.copyOf(activities.values()).stream()
        .filter(it -> !used.contains(it.key()))
        .forEach(it -> workflow(it, "_" + it.key(), List.of(it)));
    return List.of(result.name());
  }

  private void workflow(Entry origin, String suffix, List<Entry> members) {
    Set<String> taken = new HashSet<>();
    UnaryOperator<String> names =
        key -> {
          String plain =
              StringUtils.strip(
                  key.substring(key.lastIndexOf('/') + 1).replaceAll("[^\\w.-]+", "_"), "_");
          return taken.add(plain) ? plain : plain + "-" + steps;
        };
    List<Conf> tasks = new ArrayList<>();
    for (Entry activity : members) {
      used.add(activity.key());
      (Mods.NAMES.contains(activity.key()) ? List.of(activity) : activity.children())
          .forEach(step -> step(step, tasks, names));
    }
    if (tasks.isEmpty()) {
      origin.refuse(
          "it has nothing to run. Give a Fusion.yaml, or an etl-js template with mods such as"
              + " commands");
    }
    String name = result.name() + suffix.replaceAll("[^\\w-]", "_");
    if (!suffix.isEmpty()) {
      origin.note("etl-js does not run it by default, so it is a workflow of its own, " + name);
    }
    result.add(name, new Conf().set("before", tasks));
  }

  private void step(Entry entry, List<Conf> tasks, UnaryOperator<String> names) {
    if (++steps > MOST_TASKS) {
      entry.refuse("the template has more than the limit of 10,000 steps. Divide it");
    } else if (Mods.NAMES.contains(entry.key())) {
      for (Entry task : entry.children()) {
        steps++;
        tasks.addAll(Mods.translate(entry.key(), task, tags, names));
      }
    } else if (entry.key().toLowerCase(Locale.ROOT).contains("step")) {
      entry.items().forEach(group -> group.children().forEach(inner -> step(inner, tasks, names)));
    } else {
      entry.refuse(
          entry.key().equals("executor")
              ? "tasks run on the driver's machine. Remove it, and start a remote command with ssh"
              : "this mod is not known. Use one of "
                  + String.join(", ", new TreeSet<>(Mods.NAMES)));
    }
  }

  private List<Entry> members(Entry set, Set<String> within) {
    List<Entry> members = new ArrayList<>();
    for (Entry item : set.items()) {
      String name =
          item.isBlock()
              ? new Keys(item).require("etlSet").map(Entry::text).orElse("")
              : item.text();
      Entry found = (item.isBlock() ? sets : activities).get(name);
      if (found == null || (item.isBlock() && within.contains(name)) || ++steps > MOST_TASKS) {
        item.refuse("\"" + name + "\" is not defined, or includes itself. Correct it");
      } else {
        members.addAll(
            item.isBlock()
                ? members(
                    found,
                    Stream.concat(within.stream(), Stream.of(name)).collect(Collectors.toSet()))
                : List.of(found));
      }
    }
    return members;
  }
}
