package dev.millrace.importers.fusion;

import dev.millrace.importers.Conf;
import dev.millrace.support.yaml.Entry;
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
final class Stage {
  private final List<Conf> before = new ArrayList<>();
  private final List<Conf> after = new ArrayList<>();
  private final Set<View> views = new HashSet<>();
  private final Map<String, Conf> outputs = new LinkedHashMap<>();

  /**
   * What a reader or a query gives.
   *
   * @param reads the views that a query needs
   */
  record View(
      int position, String name, Entry entry, Conf conf, List<View> reads, boolean isSource) {}

  void addTask(Conf task, List<String> dependencies) {
    List<Conf> list = outputs.isEmpty() ? before : after;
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

  void addOutput(String name, Conf output, View from) {
    outputs.put(name, output);
    need(from);
  }

  /**
   * Whether a later read or write must wait for it to end: for a task, or for the files or the
   * topic that it writes.
   */
  boolean mustPrecede(Conf source) {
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
  Stage next(boolean takesExtensions) {
    Stage next = new Stage();
    if (takesExtensions) {
      next.before.addAll(extensions());
      outputs.values().forEach(output -> output.remove("onSuccess"));
    }
    next.before.addAll(after);
    after.clear();
    return next;
  }

  /** The SQL that follows its writes, which a later read of a database may need. */
  List<Conf> extensions() {
    return outputs.values().stream()
        .flatMap(output -> output.get("onSuccess").stream())
        .flatMap(list -> ((List<?>) list).stream())
        .map(Conf.class::cast)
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

  Conf conf() {
    Conf sources = new Conf();
    Conf written = new Conf();
    List<View> ordered = views.stream().sorted(Comparator.comparingInt(View::position)).toList();
    ordered.stream().filter(View::isSource).forEach(view -> sources.set(view.name(), view.conf()));
    outputs.forEach(written::set);
    return new Conf()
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

  private static boolean overlap(Conf output, Conf source, String key) {
    List<String> places =
        Stream.of(output, source)
            .flatMap(it -> it.get(key).stream())
            .map(it -> it.toString().replaceAll("(?s)/*([*?\\[{].*)?$", ""))
            .toList();
    return places.size() == 2
        && (places.get(0).startsWith(places.get(1)) || places.get(1).startsWith(places.get(0)));
  }
}
