package dev.millrace.internal.rework;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.InvalidConfigException;
import dev.millrace.MillraceException;
import dev.millrace.internal.config.Datasets;
import dev.millrace.internal.files.RejectFile;
import dev.millrace.internal.files.SourcePath;
import dev.millrace.internal.run.Workflow;
import dev.millrace.support.Failures;
import dev.millrace.support.Names;
import dev.millrace.support.Storage;
import dev.millrace.support.Variables;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** A workflow's published rejects. It reads each file once, and needs no Spark. */
public final class Rejects {
  /** A reject is as long as its record was. */
  static final ObjectMapper JSON =
      new ObjectMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
              .build());

  private final Workflow workflow;
  private volatile @Nullable List<RejectFile> listing;
  private final Map<RejectFile, RejectIndex> indexes = new ConcurrentHashMap<>();

  /** Which rejects are meant; null stands for any. */
  public record Filter(
      @Nullable String dataset,
      @Nullable Long run,
      @Nullable String rule,
      @Nullable String column,
      @Nullable String file) {
    public static final Filter ALL = new Filter(null, null, null, null, null);

    boolean admits(RejectIndex.Kind kind) {
      return (file == null || file.equals(kind.file()) || file.endsWith("/" + kind.file()))
          && kind.errors().stream().anyMatch(this::admits);
    }

    boolean admits(RejectIndex.Fault fault) {
      return (rule == null || rule.equalsIgnoreCase(fault.rule()))
          && (column == null || column.equalsIgnoreCase(fault.column()));
    }
  }

  /** How many rejects have something in common. */
  public record Count(String name, long rows) {}

  /**
   * The rejects that a filter admits. One with several errors counts for each rule and column.
   *
   * @param rejects some of them as they are stored, each with its dataset; newest run first
   */
  public record Page(
      long total,
      List<Count> byDataset,
      List<Count> byRule,
      List<Count> byColumn,
      List<Count> byFile,
      List<JsonNode> rejects) {
    /** With only so many of each kind of count. */
    public Page withCommonest(int most) {
      UnaryOperator<List<Count>> cut = counts -> counts.stream().limit(most).toList();
      return new Page(
          total,
          cut.apply(byDataset),
          cut.apply(byRule),
          cut.apply(byColumn),
          cut.apply(byFile),
          rejects);
    }
  }

  public Rejects(Workflow workflow) {
    this.workflow = workflow;
  }

  /**
   * Counts those that the filter admits, and gives up to {@code limit} after the first {@code
   * skip}.
   */
  public Page find(Filter filter, long skip, int limit) {
    List<Map<String, Long>> by = Stream.<Map<String, Long>>generate(HashMap::new).limit(4).toList();
    List<JsonNode> rows = new ArrayList<>();
    long total = 0;
    for (RejectFile file : files(filter.dataset(), filter.run())) {
      RejectIndex index = index(file);
      BitSet admitted = new BitSet();
      long before = total;
      for (int i = 0; i < index.kinds().size(); i++) {
        RejectIndex.Kind kind = index.kinds().get(i).getKey();
        long count = index.kinds().get(i).getValue();
        if (filter.admits(kind)) {
          admitted.set(i);
          total += count;
          List<RejectIndex.Fault> faults = kind.errors().stream().filter(filter::admits).toList();
          add(by.get(0), Stream.of(file.dataset()), count);
          add(by.get(1), faults.stream().map(RejectIndex.Fault::rule), count);
          add(by.get(2), faults.stream().flatMap(it -> Stream.ofNullable(it.column())), count);
          add(by.get(3), Stream.ofNullable(kind.file()), count);
        }
      }
      if (total > skip && rows.size() < limit) {
        IntStream.range(0, index.rows())
            .filter(row -> admitted.get(index.kindOf()[row]))
            .skip(Math.max(0, skip - before))
            .limit(limit - rows.size())
            .forEach(row -> rows.add(read(file, index.starts()[row])));
      }
    }
    return new Page(
        total,
        commonest(by.get(0)),
        commonest(by.get(1)),
        commonest(by.get(2)),
        commonest(by.get(3)),
        rows);
  }

  /** The files of one dataset or run, or of all; newest run first. */
  List<RejectFile> files(@Nullable String dataset, @Nullable Long run) {
    Map<String, Optional<String>> paths = new LinkedHashMap<>();
    workflow
        .config()
        .validations()
        .forEach((name, validation) -> paths.put(name, validation.rejectsPath()));
    workflow
        .config()
        .outlets()
        .forEach(outlet -> paths.put(outlet.name() + Datasets.DIVERTED, Optional.empty()));
    if (dataset != null && !paths.containsKey(dataset)) {
      throw new InvalidConfigException(
          "\"%s\" keeps no rejects. %s"
              .formatted(
                  dataset, Names.suggest(dataset, workflow.config().validations().keySet())));
    }
    List<RejectFile> all = listing;
    if (all == null) {
      all =
          paths.entrySet().stream()
              .flatMap(it -> filesOf(it.getKey(), it.getValue()).stream())
              .sorted(Comparator.comparingLong(RejectFile::run).reversed())
              .toList();
      indexes.keySet().retainAll(new HashSet<>(all));
      listing = all;
    }
    return all.stream()
        .filter(
            file ->
                (dataset == null || dataset.equals(file.dataset()))
                    && (run == null || file.run() == run))
        .toList();
  }

  /** Has the folders listed again, as after a run. */
  public void forgetListing() {
    listing = null;
  }

  RejectIndex index(RejectFile file) {
    return indexes.computeIfAbsent(
        file,
        it -> {
          try (InputStream in = workflow.storage().open(file.path())) {
            return RejectIndex.read(in);
          } catch (IOException e) {
            throw unreadable(file.path(), e);
          }
        });
  }

  /** A parser's own message would quote the file. */
  static MillraceException unreadable(Path path, IOException cause) {
    return new MillraceException(
        "Cannot read the rejects in %s (%s). If a run has just replaced them, try again."
            .formatted(
                Storage.display(path),
                cause instanceof JsonProcessingException
                    ? "it is damaged"
                    : Failures.describe(cause)),
        cause);
  }

  private List<RejectFile> filesOf(String dataset, Optional<String> path) {
    Set<Path> folders = new LinkedHashSet<>(List.of(workflow.defaultRejects(dataset)));
    List<RejectFile> files = new ArrayList<>();
    try {
      if (path.isPresent()) {
        folders.addAll(
            SourcePath.withAnyValues(
                    path.get(),
                    Variables.of(workflow.arguments().current(), 1, workflow.time().now()),
                    workflow.storage())
                .folders(workflow.storage()));
      }
      for (Path folder : folders) {
        files.addAll(RejectFile.in(workflow.storage(), folder, dataset));
      }
      return files;
    } catch (IOException e) {
      throw unreadable(path.map(Path::new).orElse(workflow.defaultRejects(dataset)), e);
    }
  }

  private JsonNode read(RejectFile file, long start) {
    try (FSDataInputStream in = workflow.storage().open(file.path())) {
      in.seek(start);
      return hidden(
          file.dataset(),
          JSON.createObjectNode()
              .put("dataset", file.dataset())
              .setAll((ObjectNode) JSON.readTree((InputStream) in)));
    } catch (IOException e) {
      throw unreadable(file.path(), e);
    }
  }

  /** A mask that has been added since must hold for old rejects too. */
  private ObjectNode hidden(String dataset, ObjectNode reject) {
    Set<String> clear = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    Optional.ofNullable(workflow.config().validations().get(dataset))
        .ifPresent(it -> clear.addAll(it.masks().byColumn().keySet()));
    reject.path("masked").forEach(column -> clear.remove(column.asText()));
    if (!clear.isEmpty()) {
      ObjectNode values = reject.putNull("raw").withObject("/values");
      values.properties().stream()
          .filter(it -> clear.contains(it.getKey()))
          .forEach(it -> it.setValue(values.textNode("***")));
    }
    return reject;
  }

  private static void add(Map<String, Long> counts, Stream<String> names, long rows) {
    names.distinct().forEach(name -> counts.merge(name, rows, Long::sum));
  }

  private static List<Count> commonest(Map<String, Long> counts) {
    return counts.entrySet().stream()
        .map(it -> new Count(it.getKey(), it.getValue()))
        .sorted(Comparator.comparingLong(Count::rows).reversed().thenComparing(Count::name))
        .toList();
  }
}
