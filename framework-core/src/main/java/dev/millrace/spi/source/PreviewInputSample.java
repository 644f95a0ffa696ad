package dev.millrace.spi.source;

import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * The input of a preview.
 *
 * @param description what it is; empty to use the source's own description
 * @param needsLimit whether it may be too large to read in a moment
 * @param partitionColumns as {@link UnreadInput.Partitions#columns}
 */
public record PreviewInputSample(
    SourceInput input, String description, boolean needsLimit, List<Set<String>> partitionColumns) {
  /** How much of the input is wanted. */
  public enum Size {
    /** Enough to tell the columns. */
    COLUMNS,
    SOME_ROWS,
    ALL_ROWS
  }

  /**
   * What a preview asks for.
   *
   * @param rows about how many rows are wanted
   * @param partitionKey gives the columns by which a run would read partitions that have these
   *     columns
   */
  public record Request(
      Size size, int rows, Function<List<Set<String>>, Set<String>> partitionKey) {}
}
