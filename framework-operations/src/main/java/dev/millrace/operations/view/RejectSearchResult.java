package dev.millrace.operations.view;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * The rejects that a filter admits. One with several errors counts for each rule and column.
 *
 * @param rejects some of them as they are stored, each with its dataset; newest run first
 */
public record RejectSearchResult(
    long total,
    List<Count> byDataset,
    List<Count> byRule,
    List<Count> byColumn,
    List<Count> byFile,
    List<JsonNode> rejects) {
  /** With only so many of each kind of count. */
  public RejectSearchResult withCommonest(int most) {
    UnaryOperator<List<Count>> cut = counts -> counts.stream().limit(most).toList();
    return new RejectSearchResult(
        total,
        cut.apply(byDataset),
        cut.apply(byRule),
        cut.apply(byColumn),
        cut.apply(byFile),
        rejects);
  }

  /** How many rejects have something in common. */
  public record Count(String name, long rows) {}
}
