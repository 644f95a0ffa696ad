package dev.millrace.readers.graph;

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
final class Ancestors {
  /** The column with an ancestor's label. */
  static final String LABEL = "__label";

  private static final String FROM = "__from";

  private Ancestors() {}

  /**
   * Each pair of a node, as {@link Tables#OWNER}, and an ancestor with one of the wanted labels,
   * once.
   */
  static Dataset<Row> of(Tables tables, Set<String> labels, List<Link> routes, Set<String> wanted) {
    Function<Predicate<Link>, Dataset<Row>> edges =
        which ->
            Tables.union(
                routes.stream()
                    .map(
                        link ->
                            tables
                                .edges(link)
                                .where(lit(which.test(link)))
                                .select(
                                    col(Tables.CHILD),
                                    col(Tables.PARENT),
                                    lit(link.parent()).as(LABEL)))
                    .toList());
    Dataset<Row> first = edges.apply(link -> labels.contains(link.child()));
    Dataset<Row> higher =
        edges.apply(link -> routes.stream().anyMatch(below -> below.parent().equals(link.child())));
    // Many nodes share a parent, so the walk starts from the parents.
    Dataset<Row> frontier =
        tables.keep(
            first
                .select(col(Tables.PARENT).as(FROM), col(Tables.PARENT).as(Tables.AT), col(LABEL))
                .distinct());
    Dataset<Row> reached = frontier;
    while (!frontier.isEmpty()) {
      frontier =
          tables.keep(
              frontier
                  .select(col(FROM), col(Tables.AT).as(Tables.CHILD))
                  .join(higher, Tables.CHILD)
                  .select(col(FROM), col(Tables.PARENT).as(Tables.AT), col(LABEL))
                  .except(reached));
      reached = reached.union(frontier);
    }
    return tables.keep(
        first
            .select(col(Tables.CHILD).as(Tables.OWNER), col(Tables.PARENT).as(FROM))
            .join(reached.where(col(LABEL).isin(wanted.toArray())), FROM)
            .drop(FROM)
            .distinct());
  }
}
