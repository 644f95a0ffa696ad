package dev.millrace.internal.run;

import static java.util.stream.Collectors.toSet;

import dev.millrace.internal.config.WorkflowConfig;
import dev.millrace.spi.source.UnreadInput;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Makes the sources that read by partitions agree on which partitions a run reads. They share one
 * key: the columns that all of them are partitioned by, and by which every output that they replace
 * is partitioned or keyed. With no such column, any change has all of their input read.
 */
public final class SourcePartitionCoordinator {
  private SourcePartitionCoordinator() {}

  /** The columns of the key, given each combination of partition columns that the sources have. */
  public static Set<String> of(WorkflowConfig config, List<Set<String>> ofSources) {
    List<Collection<String>> all = new ArrayList<>(ofSources);
    config.outputs().stream()
        .filter(config::followsPartitions)
        .flatMap(it -> it.replacesBy().stream())
        .forEach(all::add);
    return all.stream()
        .limit(1)
        .flatMap(Collection::stream)
        .filter(
            column ->
                all.stream().allMatch(names -> names.stream().anyMatch(column::equalsIgnoreCase)))
        .collect(toSet());
  }

  /**
   * Expands the new input of each such source to all of the partitions that have changed in any of
   * them, and returns those partitions. It refuses a partition that has lost rows.
   */
  public static List<Map<String, String>> expand(
      WorkflowConfig config, Map<SourceWithConnection, UnreadInput> found) {
    Map<SourceWithConnection, UnreadInput.Partitions> sources = new LinkedHashMap<>();
    found.forEach((source, input) -> input.partitions().ifPresent(it -> sources.put(source, it)));
    if (found.values().stream()
        .anyMatch(input -> input.partitions().isPresent() && input.isBlocked())) {
      sources.forEach((source, partitions) -> found.put(source, partitions.nothing()));
      return List.of();
    }
    Set<String> columns =
        of(config, sources.values().stream().flatMap(it -> it.columns().stream()).toList());
    Set<Map<String, String>> changed = new LinkedHashSet<>();
    Set<Map<String, String>> postponed = new HashSet<>();
    for (UnreadInput.Partitions partitions : sources.values()) {
      changed.addAll(partitions.changed(columns));
      postponed.addAll(partitions.unreadable(columns));
    }
    postponed.retainAll(changed);
    changed.removeAll(postponed);
    sources.forEach(
        (source, partitions) -> found.put(source, partitions.expand(columns, changed, postponed)));
    return changed.stream().filter(key -> !key.isEmpty()).toList();
  }
}
