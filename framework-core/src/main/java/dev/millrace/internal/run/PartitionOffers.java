package dev.millrace.internal.run;

import static java.util.Objects.requireNonNull;

import dev.millrace.MillraceException;
import dev.millrace.internal.config.FileSelection;
import dev.millrace.internal.config.WorkflowConfig;
import dev.millrace.internal.files.FileEntry;
import dev.millrace.internal.files.FileSource;
import dev.millrace.internal.files.Holdings;
import dev.millrace.support.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One look at the sources that read by partitions. They share one key: the folder columns that all
 * of them have, and by which every output that they replace is partitioned or keyed. With no such
 * column, any output partition may have rows in any file, so a change has all files read.
 */
public final class PartitionOffers {
  private final Map<FileSource, FileSource.Offer> offers = new LinkedHashMap<>();
  private final Set<String> columns = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final Set<Map<String, String>> changed = new LinkedHashSet<>();

  /** The offers are those of all incremental sources. */
  PartitionOffers(
      Workflow workflow,
      Map<FileSource, FileSource.Offer> all,
      Function<FileSource, Holdings> look,
      BiConsumer<FileSource, String> notes) {
    List<FileSource> sources =
        all.keySet().stream().filter(source -> source.selection().byPartitions()).toList();
    Function<FileSource, FileSource.Offer> offer = source -> requireNonNull(all.get(source));
    if (sources.stream().map(offer).anyMatch(FileSource.Offer::blocked)) {
      sources.forEach(source -> offers.put(source, offer.apply(source).with(List.of(), List.of())));
      return;
    }
    Map<FileSource, Holdings> held = new LinkedHashMap<>();
    sources.forEach(source -> held.put(source, look.apply(source)));
    columns.addAll(
        keyOf(workflow.config(), held.values().stream().flatMap(it -> it.listed().stream())));
    held.forEach(
        (source, holdings) -> {
          Set<Map<String, String>> present =
              holdings.listed().stream().map(this::key).collect(Collectors.toSet());
          Stream.of(offer.apply(source).unread().files(), holdings.replaced())
              .flatMap(List::stream)
              .map(this::key)
              .forEach(changed::add);
          holdings.removed().stream()
              .map(this::key)
              .filter(key -> !key.isEmpty() && present.contains(key))
              .forEach(changed::add);
        });
    held.forEach(
        (source, holdings) ->
            offers.put(source, widened(source, offer.apply(source), holdings, notes)));
  }

  /** For each of those sources, all files of the partitions that changed. */
  Map<FileSource, FileSource.Offer> offers() {
    return offers;
  }

  /** The partitions that changed. */
  List<Map<String, String>> partitions() {
    return changed.stream().filter(key -> !key.isEmpty()).toList();
  }

  /** The columns of the key, given all files of those sources. */
  public static Set<String> keyOf(WorkflowConfig config, Stream<FileEntry> files) {
    List<Collection<String>> all = new ArrayList<>();
    files.map(file -> file.folderValues().keySet()).distinct().forEach(all::add);
    config.outlets().stream()
        .filter(config::followsPartitions)
        .flatMap(it -> it.replacesBy().stream())
        .forEach(all::add);
    return all.stream()
        .limit(1)
        .flatMap(Collection::stream)
        .filter(
            column ->
                all.stream().allMatch(names -> names.stream().anyMatch(column::equalsIgnoreCase)))
        .collect(Collectors.toSet());
  }

  private FileSource.Offer widened(
      FileSource source,
      FileSource.Offer offer,
      Holdings holdings,
      BiConsumer<FileSource, String> notes) {
    Predicate<FileEntry> isRead = file -> changed.contains(key(file));
    // With no key, a file that was taken away may have belonged to any partition.
    List<FileEntry> lacking =
        Stream.concat(
                holdings.archived().stream(),
                holdings.removed().stream().filter(file -> columns.isEmpty()))
            .filter(isRead)
            .toList();
    if (!lacking.isEmpty() && source.selection().onChange() == FileSelection.OnChange.FAIL) {
      throw new MillraceException(
          "Source \"%s\" must read a partition again that has lost %s, so its results would lack their rows. Put them back, or set onChange = reread to take it as it is."
              .formatted(source.name(), names(lacking)));
    }
    List<FileEntry> dropped = holdings.removed().stream().filter(isRead).toList();
    if (!dropped.isEmpty()) {
      notes.accept(source, "its partitions no longer have " + names(dropped));
    }
    if (columns.isEmpty() && !changed.isEmpty()) {
      notes.accept(
          source,
          "it is read whole, because no folder such as day=2024-01-31 names a column of each"
              + " output's partitionBy or key");
    }
    List<FileEntry> touched =
        new ArrayList<>(offer.touched().stream().filter(isRead.negate()).toList());
    Stream.of(holdings.replaced(), dropped, lacking)
        .flatMap(List::stream)
        .map(FileEntry::removed)
        .forEach(touched::add);
    holdings.removed().stream()
        .filter(isRead.negate())
        .map(FileEntry::archived)
        .forEach(touched::add);
    return offer.with(holdings.whole().stream().filter(isRead).toList(), touched);
  }

  private Map<String, String> key(FileEntry file) {
    return file.partition(columns);
  }

  private static String names(List<FileEntry> files) {
    return Words.some(files.stream().map(FileEntry::name).toList());
  }
}
