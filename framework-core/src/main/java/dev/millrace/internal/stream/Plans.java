package dev.millrace.internal.stream;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.streaming.StreamingRelationV2;

/** What Spark's plan of a stream says about it. */
final class Plans {
  /** Any other step is taken to keep state, which at worst costs time. */
  private static final Pattern STATELESS =
      Pattern.compile(
          "Project|Filter|Generate|Expand|Union|View|SubqueryAlias|ResolvedHint|CollectMetrics"
              + "|Repartition(ByExpression)?|WithCTE|CTERelation(Def|Ref)|StreamingRelationV2"
              + "|EventTimeWatermark|SerializeFromObject|DeserializeToObject|MapElements"
              + "|MapPartitions|TypedFilter");

  private Plans() {}

  static boolean keepsState(Dataset<Row> stream) {
    return steps(stream).stream()
        .anyMatch(
            step ->
                step instanceof Join join
                    ? join.left().isStreaming() && join.right().isStreaming()
                    : !STATELESS.matcher(step.nodeName()).matches());
  }

  /** Whether its state has timers that run out by the clock, with or without input. */
  static boolean followsTheClock(Dataset<Row> stream) {
    return steps(stream).stream()
        .filter(step -> step.nodeName().endsWith("WithState"))
        .anyMatch(step -> step.simpleString(1).contains("ProcessingTime"));
  }

  /** The feeds that it reads; none if it reads any other stream, whose offsets no run holds. */
  static Set<Feed> feeds(Dataset<Row> stream) {
    Set<Feed> feeds = new LinkedHashSet<>();
    for (LogicalPlan step : steps(stream)) {
      if (step instanceof StreamingRelationV2 source && source.table() instanceof Feed feed) {
        feeds.add(feed);
      } else if (step.nodeName().startsWith("StreamingRelation")) {
        return Set.of();
      }
    }
    return feeds;
  }

  private static List<LogicalPlan> steps(Dataset<Row> stream) {
    List<LogicalPlan> steps = new ArrayList<>();
    stream.queryExecution().analyzed().exists(step -> step.isStreaming() && !steps.add(step));
    return steps;
  }
}
