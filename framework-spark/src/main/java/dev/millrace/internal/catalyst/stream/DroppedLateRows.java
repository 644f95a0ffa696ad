package dev.millrace.internal.catalyst.stream;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * The rows that one query has dropped as late in one micro-batch. A row that is added again, by a
 * second window or a repeated task, is there once.
 */
public final class DroppedLateRows implements Serializable {
  private final Map<String, Roaring64NavigableMap> numbers = new HashMap<>();
  private final Map<Origin, Computed> computed = new HashMap<>();

  /**
   * Where a row comes from.
   *
   * @param dataset the name of the feed that the row was read or computed from
   * @param step {@link #FED} for a row of that feed; else the step of the plan that computed it
   * @param number tells the row from the others of that step
   */
  record Origin(String dataset, int step, long number) implements Serializable {
    static final int FED = 0;
  }

  /**
   * A late row that is no single row of a feed, such as one from a join of two streams.
   *
   * @param dataset the name of a feed that it was computed from
   * @param values as text, one for each column
   */
  public record Computed(String dataset, List<String> columns, List<@Nullable String> values)
      implements Serializable {}

  /**
   * The numbers that {@link WorkflowStreamingQueries#numbered} gave to the late rows of a feed, if
   * it had any.
   */
  public Optional<Roaring64NavigableMap> numbersIn(String dataset) {
    return Optional.ofNullable(numbers.get(dataset));
  }

  public List<Computed> computed() {
    return List.copyOf(computed.values());
  }

  public synchronized long count() {
    return computed.size()
        + numbers.values().stream().mapToLong(Roaring64NavigableMap::getLongCardinality).sum();
  }

  synchronized void add(Origin origin, Computed row) {
    if (origin.step() == Origin.FED) {
      numbersOf(origin.dataset()).addLong(origin.number());
    } else {
      computed.putIfAbsent(origin, row);
    }
  }

  synchronized void addAll(DroppedLateRows other) {
    other.numbers.forEach((dataset, more) -> numbersOf(dataset).or(more));
    other.computed.forEach(computed::putIfAbsent);
  }

  /** An executor's heartbeat serializes this object while a task adds to it. */
  private synchronized void writeObject(ObjectOutputStream out) throws IOException {
    out.defaultWriteObject();
  }

  private Roaring64NavigableMap numbersOf(String dataset) {
    return numbers.computeIfAbsent(dataset, name -> new Roaring64NavigableMap());
  }
}
