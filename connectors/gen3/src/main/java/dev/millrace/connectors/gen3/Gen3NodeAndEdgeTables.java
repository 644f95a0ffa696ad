package dev.millrace.connectors.gen3;

import static java.util.Objects.requireNonNull;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import dev.millrace.validation.Columns;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;

/**
 * One run's nodes and edges. Each table is read once, and kept on the executors until this is
 * closed.
 */
final class Gen3NodeAndEdgeTables implements AutoCloseable {
  /** The id of the node whose document a row belongs to. */
  static final String OWNER = "__owner";

  /** The id of the node that a walk has come to. */
  static final String AT = "__at";

  /** A property that is always null. */
  static final String NOTHING = "__nothing";

  static final String CHILD = "src_id";
  static final String PARENT = "dst_id";

  private static final int TABLES_AT_ONCE = 8;

  private final Map<String, Dataset<Row>> read = new ConcurrentHashMap<>();
  private final Map<Object, Dataset<Row>> computed = new HashMap<>();
  private final List<Runnable> releases = new CopyOnWriteArrayList<>();

  /** Reads all that is needed, several tables at a time. */
  void load(SparkSession spark, Gen3GraphStore.View store, Gen3TablesUsedByMappings needs)
      throws InterruptedException, ExecutionException {
    Map<String, Supplier<Dataset<Row>>> wanted = new LinkedHashMap<>();
    needs
        .nodes()
        .forEach(
            (label, types) ->
                wanted.put(
                    Gen3TablesUsedByMappings.tableOf(label),
                    () ->
                        new Gen3NodePropertyParser(types)
                            .apply(
                                store.rows(
                                    Gen3TablesUsedByMappings.tableOf(label),
                                    Gen3NodePropertyParser.COLUMNS))));
    needs
        .edges()
        .forEach(
            link ->
                wanted.put(
                    link.table(),
                    () -> sound(store.rows(link.table(), List.of(CHILD, PARENT)), link.table())));
    ExecutorService threads = Executors.newFixedThreadPool(TABLES_AT_ONCE);
    try {
      List<Future<?>> jobs = new ArrayList<>();
      wanted.forEach(
          (table, rows) ->
              jobs.add(
                  threads.submit(
                      () -> {
                        SparkSession.setActiveSession(spark);
                        read.put(
                            table,
                            store.isEmpty(table)
                                ? spark.createDataFrame(List.<Row>of(), rows.get().schema())
                                : hold(rows.get()));
                      })));
      for (Future<?> job : jobs) {
        job.get();
      }
    } finally {
      threads.shutdownNow();
    }
  }

  static String end(List<GraphEdgeType> down) {
    return down.get(down.size() - 1).child();
  }

  static Dataset<Row> union(List<Dataset<Row>> all) {
    int half = all.size() / 2;
    return half == 0
        ? all.get(0)
        : union(all.subList(0, half)).union(union(all.subList(half, all.size())));
  }

  /** One column of some rows, and the values of props. */
  static Dataset<Row> withValues(
      Dataset<Row> rows, String key, List<Gen3DocumentFieldMapping> props) {
    return rows.select(
        Stream.concat(
                Stream.of(col(key)), props.stream().map(prop -> prop.value(rows).as(prop.name())))
            .toArray(Column[]::new));
  }

  /** Every node that was read, with the four columns of {@link Columns}. */
  Dataset<Row> allNodes(Set<String> labels) {
    return union(
        labels.stream()
            .map(
                label ->
                    table(Gen3TablesUsedByMappings.tableOf(label))
                        .select(
                            lit(label).as("label"),
                            col(AT).as("node_id"),
                            lit(null).cast(DataTypes.IntegerType).as(Columns.FILE),
                            lit(null).cast(DataTypes.LongType).as(Columns.LINE),
                            col(Columns.RAW),
                            col(Columns.PROBLEMS)))
            .toList());
  }

  /** The accepted nodes of a label, by {@link #AT}. */
  Dataset<Row> nodes(String label) {
    return table(Gen3TablesUsedByMappings.tableOf(label))
        .where(functions.size(col(Columns.PROBLEMS)).equalTo(0))
        .drop(Columns.RAW, Columns.PROBLEMS)
        .select(
            col("*"),
            col(AT).as(Gen3DocumentFieldMapping.ID),
            lit(null).cast(DataTypes.StringType).as(NOTHING));
  }

  Dataset<Row> edges(GraphEdgeType link) {
    return table(link.table());
  }

  /** A row for each route down from an {@link #OWNER} to an {@link #AT}. */
  Dataset<Row> down(List<GraphEdgeType> links) {
    Dataset<Row> walk = edges(links.get(0)).select(col(PARENT).as(OWNER), col(CHILD).as(AT));
    for (GraphEdgeType link : links.subList(1, links.size())) {
      walk =
          walk.withColumnRenamed(AT, PARENT)
              .join(edges(link), PARENT)
              .select(col(OWNER), col(CHILD).as(AT));
    }
    return walk;
  }

  /** A row for each whole route up from an {@link #OWNER}, with the fields of each step. */
  Dataset<Row> up(List<GraphEdgeType> links, List<List<Gen3DocumentFieldMapping>> fields) {
    Dataset<Row> walk = edges(links.get(0)).select(col(CHILD).as(OWNER), col(PARENT).as(AT));
    for (int i = 0; i < links.size(); i++) {
      walk =
          i == 0
              ? walk
              : walk.withColumnRenamed(AT, CHILD)
                  .join(edges(links.get(i)), CHILD)
                  .drop(CHILD)
                  .withColumnRenamed(PARENT, AT);
      walk =
          fields.get(i).isEmpty()
              ? walk
              : walk.join(withValues(nodes(links.get(i).parent()), AT, fields.get(i)), AT, "left");
    }
    return walk;
  }

  Dataset<Row> ancestors(Set<String> labels, List<GraphEdgeType> routes, Set<String> wanted) {
    return once(
        List.of(labels, wanted), () -> Gen3AncestorNodeFinder.of(this, labels, routes, wanted));
  }

  boolean has(Object key) {
    return computed.containsKey(key);
  }

  /** What several documents need. */
  Dataset<Row> once(Object key, Supplier<Dataset<Row>> rows) {
    if (!has(key)) {
      computed.put(key, rows.get());
    }
    return requireNonNull(computed.get(key));
  }

  /**
   * Computes the rows now, and cuts them off from their plan, which would otherwise grow with each
   * step.
   */
  Dataset<Row> keep(Dataset<Row> rows) {
    Dataset<Row> kept = rows.localCheckpoint();
    if (kept.queryExecution().logical() instanceof LogicalRDD blocks) {
      releases.add(() -> kept.sparkSession().sparkContext().unpersistRDD(blocks.rdd().id(), false));
    }
    return kept;
  }

  @Override
  public void close() {
    releases.forEach(Runnable::run);
    releases.clear();
  }

  /** Unlike a checkpoint, a cache knows its size, so that a small table is broadcast. */
  private Dataset<Row> hold(Dataset<Row> rows) {
    releases.add(rows::unpersist);
    rows.persist().count();
    return rows;
  }

  private Dataset<Row> table(String name) {
    return requireNonNull(read.get(name));
  }

  private static Dataset<Row> sound(Dataset<Row> edges, String table) {
    return edges.where(
        when(
                col(CHILD).isNull().or(col(PARENT).isNull()),
                functions.raise_error(lit("a row of " + table + " lacks one of its two nodes")))
            .otherwise(true));
  }
}
