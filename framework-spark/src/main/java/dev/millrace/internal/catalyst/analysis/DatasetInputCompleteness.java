package dev.millrace.internal.catalyst.analysis;

import dev.millrace.internal.config.SourceSpec;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * How much of its input a dataset, or a step of its plan, sees in one run.
 *
 * @param sources the incremental sources that it is made from
 * @param rankings those of its rankings that no filter has yet reduced to the first row
 * @param correlated the partition columns that a subquery has matched with those of its outer query
 */
public record DatasetInputCompleteness(
    Extent extent, Set<String> sources, Set<Dependence> rankings, Set<String> correlated) {
  static final DatasetInputCompleteness WHOLE =
      new DatasetInputCompleteness(Extent.WHOLE, Set.of(), Set.of(), Set.of());

  /** From most to least. */
  public enum Extent {
    WHOLE,
    CHANGED_PARTITIONS,
    NEW_ROWS
  }

  /**
   * An operation whose result depends on how the input is split into runs.
   *
   * @param operation what the transaction does, as in "computes sum(amount) over"
   * @param isJoin whether it matches rows with other rows
   * @param id tells it from any other operation
   */
  public record Dependence(
      String transaction,
      String operation,
      boolean isJoin,
      Extent extent,
      Set<String> sources,
      int id) {}

  public static DatasetInputCompleteness of(SourceSpec source) {
    return source.isIncremental()
        ? new DatasetInputCompleteness(
            source.readsByPartitions() ? Extent.CHANGED_PARTITIONS : Extent.NEW_ROWS,
            Set.of(source.name()),
            Set.of(),
            Set.of())
        : WHOLE;
  }

  boolean isWhole() {
    return extent == Extent.WHOLE;
  }

  /** That of a step which reads both. */
  DatasetInputCompleteness and(DatasetInputCompleteness other) {
    Set<Dependence> both = new LinkedHashSet<>(rankings);
    both.addAll(other.rankings);
    return new DatasetInputCompleteness(
        extent.compareTo(other.extent) > 0 ? extent : other.extent,
        union(sources, other.sources),
        both,
        union(correlated, other.correlated));
  }

  DatasetInputCompleteness withRanking(Dependence ranking) {
    return and(new DatasetInputCompleteness(extent, sources, Set.of(ranking), Set.of()));
  }

  public DatasetInputCompleteness withoutRankings(Predicate<Dependence> settled) {
    Set<Dependence> rest = new LinkedHashSet<>(rankings);
    rest.removeIf(settled);
    return new DatasetInputCompleteness(extent, sources, rest, correlated);
  }

  DatasetInputCompleteness withCorrelated(Set<String> columns) {
    return new DatasetInputCompleteness(extent, sources, rankings, columns);
  }

  private static Set<String> union(Set<String> one, Set<String> other) {
    Set<String> all = new TreeSet<>(one);
    all.addAll(other);
    return all;
  }
}
