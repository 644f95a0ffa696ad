package dev.millrace.connectors.gen3;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Finds all nodes above some others, by any route. It takes a step at a time, so circles among the
 * links do no harm.
 */
final class Gen3AncestorNodeFinder {
  /** The column with an ancestor's label. */
  static final String LABEL = "__label";

  private static final String FROM = "__from";

  private Gen3AncestorNodeFinder() {}

  /**
   * Each pair of a node, as {@link Gen3NodeAndEdgeTables#OWNER}, and an ancestor with one of the
   * wanted labels, once.
   */
  static Dataset<Row> of(
      Gen3NodeAndEdgeTables tables,
      Set<String> labels,
      List<GraphEdgeType> routes,
      Set<String> wanted) {
    Function<Predicate<GraphEdgeType>, Dataset<Row>> edges =
        which ->
            Gen3NodeAndEdgeTables.union(
                routes.stream()
                    .map(
                        link ->
                            tables
                                .edges(link)
                                .where(lit(which.test(link)))
                                .select(
                                    col(Gen3NodeAndEdgeTables.CHILD),
                                    col(Gen3NodeAndEdgeTables.PARENT),
                                    lit(link.parent()).as(LABEL)))
                    .toList());
    Dataset<Row> first = edges.apply(link -> labels.contains(link.child()));
    Dataset<Row> higher =
        edges.apply(link -> routes.stream().anyMatch(below -> below.parent().equals(link.child())));
    // Many nodes share a parent, so the walk starts from the parents.
    Dataset<Row> frontier =
        tables.keep(
            first
                .select(
                    col(Gen3NodeAndEdgeTables.PARENT).as(FROM),
                    col(Gen3NodeAndEdgeTables.PARENT).as(Gen3NodeAndEdgeTables.AT),
                    col(LABEL))
                .distinct());
    Dataset<Row> reached = frontier;
    while (!frontier.isEmpty()) {
      frontier =
          tables.keep(
              frontier
                  .select(col(FROM), col(Gen3NodeAndEdgeTables.AT).as(Gen3NodeAndEdgeTables.CHILD))
                  .join(higher, Gen3NodeAndEdgeTables.CHILD)
                  .select(
                      col(FROM),
                      col(Gen3NodeAndEdgeTables.PARENT).as(Gen3NodeAndEdgeTables.AT),
                      col(LABEL))
                  .except(reached));
      reached = reached.union(frontier);
    }
    return tables.keep(
        first
            .select(
                col(Gen3NodeAndEdgeTables.CHILD).as(Gen3NodeAndEdgeTables.OWNER),
                col(Gen3NodeAndEdgeTables.PARENT).as(FROM))
            .join(reached.where(col(LABEL).isin(wanted.toArray())), FROM)
            .drop(FROM)
            .distinct());
  }
}
