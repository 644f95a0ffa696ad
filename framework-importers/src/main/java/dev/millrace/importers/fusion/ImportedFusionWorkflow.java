package dev.millrace.importers.fusion;

import dev.millrace.importers.translation.HoconBuilder;
import dev.millrace.readers.yaml.YamlKeyValueWithLine;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** One workflow of a chain: tasks, then reads and writes, then tasks. */
final class ImportedFusionWorkflow {
  private final List<HoconBuilder> before = new ArrayList<>();
  private final List<HoconBuilder> after = new ArrayList<>();
  private final Set<View> views = new HashSet<>();
  private final Map<String, HoconBuilder> outputs = new LinkedHashMap<>();

  /**
   * What a reader or a query gives.
   *
   * @param reads the views that a query needs
   */
  record View(
      int position,
      String name,
      YamlKeyValueWithLine entry,
      HoconBuilder conf,
      List<View> reads,
      boolean isSource) {}

  void addTask(HoconBuilder task, List<String> dependencies) {
    List<HoconBuilder> list = outputs.isEmpty() ? before : after;
    if (!outputs.isEmpty()) {
      // What the writers have published is whole, and the readers that follow must find it.
      task.set("wait", 0);
    }
    // Order alone serves any other dependency.
    list.add(
        task.setIfAny(
            "needs",
            dependencies.stream()
                .filter(
                    name ->
                        list.stream()
                            .anyMatch(
                                it ->
                                    it.get("name").equals(Optional.of(name))
                                        && it.get("background").isPresent()))
                .toList()));
  }

  void addOutput(String name, HoconBuilder output, View from) {
    outputs.put(name, output);
    need(from);
  }

  /**
   * Whether a later read or write must wait for it to end: for a task, or for the files or the
   * topic that it writes.
   */
  boolean mustPrecede(HoconBuilder source) {
    return !after.isEmpty()
        || (source.get("format").equals(Optional.of("jdbc")) && !extensions().isEmpty())
        || outputs.values().stream()
            .anyMatch(
                output -> overlap(output, source, "path") || overlap(output, source, "topic"));
  }

  /**
   * The next stage. It takes over the last tasks, as a workflow does not wait for another's
   * onSuccess.
   */
  ImportedFusionWorkflow next(boolean takesExtensions) {
    ImportedFusionWorkflow next = new ImportedFusionWorkflow();
    if (takesExtensions) {
      next.before.addAll(extensions());
      outputs.values().forEach(output -> output.remove("onSuccess"));
    }
    next.before.addAll(after);
    after.clear();
    return next;
  }

  /** The SQL that follows its writes, which a later read of a database may need. */
  List<HoconBuilder> extensions() {
    return outputs.values().stream()
        .flatMap(output -> output.get("onSuccess").stream())
        .flatMap(list -> ((List<?>) list).stream())
        .map(HoconBuilder.class::cast)
        .toList();
  }

  boolean has(View view) {
    return views.contains(view);
  }

  boolean hasOnlyTasks() {
    return outputs.isEmpty() && !before.isEmpty();
  }

  boolean isEmpty() {
    return outputs.isEmpty() && before.isEmpty();
  }

  HoconBuilder conf() {
    HoconBuilder sources = new HoconBuilder();
    HoconBuilder written = new HoconBuilder();
    List<View> ordered = views.stream().sorted(Comparator.comparingInt(View::position)).toList();
    ordered.stream().filter(View::isSource).forEach(view -> sources.set(view.name(), view.conf()));
    outputs.forEach(written::set);
    return new HoconBuilder()
        .setIfAny("before", before)
        .setIfAny("sources", sources)
        .setIfAny(
            "transactions",
            ordered.stream().filter(view -> !view.isSource()).map(View::conf).toList())
        .setIfAny("outputs", written)
        .setIfAny("onSuccess", after);
  }

  private void need(View view) {
    if (views.add(view)) {
      view.reads().forEach(this::need);
    }
  }

  private static boolean overlap(HoconBuilder output, HoconBuilder source, String key) {
    List<String> places =
        Stream.of(output, source)
            .flatMap(it -> it.get(key).stream())
            .map(it -> it.toString().replaceAll("(?s)/*([*?\\[{].*)?$", ""))
            .toList();
    return places.size() == 2
        && (places.get(0).startsWith(places.get(1)) || places.get(1).startsWith(places.get(0)));
  }
}
