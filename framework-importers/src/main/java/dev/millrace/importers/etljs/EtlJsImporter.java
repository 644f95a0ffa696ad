package dev.millrace.importers.etljs;

import dev.millrace.importers.translation.ConfigImportResult;
import dev.millrace.importers.translation.HoconBuilder;
import dev.millrace.readers.yaml.StrictYamlBlockReader;
import dev.millrace.readers.yaml.YamlKeyValueWithLine;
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
public final class EtlJsImporter {
  private static final int MOST_TASKS = 10_000;

  private final ConfigImportResult result;
  private final Map<String, YamlKeyValueWithLine> activities = new LinkedHashMap<>();
  private final Map<String, YamlKeyValueWithLine> sets = new LinkedHashMap<>();
  private final Set<String> used = new HashSet<>();
  private EtlJsPlaceholderTranslator tags = new EtlJsPlaceholderTranslator(Optional.empty());
  private int steps;

  public EtlJsImporter(ConfigImportResult result) {
    this.result = result;
  }

  /** Gives the workflow to run. */
  public List<String> translate(YamlKeyValueWithLine root) {
    for (YamlKeyValueWithLine entry : root.children()) {
      switch (entry.key()) {
        case "variables" -> tags = new EtlJsPlaceholderTranslator(Optional.of(entry));
        case "etl" -> sets.put("default", entry);
        case "etlSets" -> entry.children().forEach(set -> sets.put(set.key(), set));
        default -> activities.put(entry.key(), entry);
      }
    }
    List<YamlKeyValueWithLine> mods =
        activities.values().stream()
            .filter(it -> EtlJsModToTaskTranslator.NAMES.contains(it.key()))
            .toList();
    mods.forEach(mod -> used.add(mod.key()));
    YamlKeyValueWithLine main = sets.get("default");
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

  private void workflow(
      YamlKeyValueWithLine origin, String suffix, List<YamlKeyValueWithLine> members) {
    Set<String> taken = new HashSet<>();
    UnaryOperator<String> names =
        key -> {
          String plain =
              StringUtils.strip(
                  key.substring(key.lastIndexOf('/') + 1).replaceAll("[^\\w.-]+", "_"), "_");
          return taken.add(plain) ? plain : plain + "-" + steps;
        };
    List<HoconBuilder> tasks = new ArrayList<>();
    for (YamlKeyValueWithLine activity : members) {
      used.add(activity.key());
      (EtlJsModToTaskTranslator.NAMES.contains(activity.key())
              ? List.of(activity)
              : activity.children())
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
    result.add(name, new HoconBuilder().set("before", tasks));
  }

  private void step(
      YamlKeyValueWithLine entry, List<HoconBuilder> tasks, UnaryOperator<String> names) {
    if (++steps > MOST_TASKS) {
      entry.refuse("the template has more than the limit of 10,000 steps. Divide it");
    } else if (EtlJsModToTaskTranslator.NAMES.contains(entry.key())) {
      for (YamlKeyValueWithLine task : entry.children()) {
        steps++;
        tasks.addAll(EtlJsModToTaskTranslator.translate(entry.key(), task, tags, names));
      }
    } else if (entry.key().toLowerCase(Locale.ROOT).contains("step")) {
      entry.items().forEach(group -> group.children().forEach(inner -> step(inner, tasks, names)));
    } else {
      entry.refuse(
          entry.key().equals("executor")
              ? "tasks run on the driver's machine. Remove it, and start a remote command with ssh"
              : "this mod is not known. Use one of "
                  + String.join(", ", new TreeSet<>(EtlJsModToTaskTranslator.NAMES)));
    }
  }

  private List<YamlKeyValueWithLine> members(YamlKeyValueWithLine set, Set<String> within) {
    List<YamlKeyValueWithLine> members = new ArrayList<>();
    for (YamlKeyValueWithLine item : set.items()) {
      String name =
          item.isBlock()
              ? new StrictYamlBlockReader(item)
                  .require("etlSet")
                  .map(YamlKeyValueWithLine::text)
                  .orElse("")
              : item.text();
      YamlKeyValueWithLine found = (item.isBlock() ? sets : activities).get(name);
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
