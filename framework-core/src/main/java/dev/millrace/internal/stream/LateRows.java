package dev.millrace.internal.stream;

import static org.apache.spark.sql.functions.udf;

import dev.millrace.validation.Columns;
import java.time.Instant;
import java.util.Arrays;
import java.util.Optional;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Distinct;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.StateOperatorProgress;
import org.apache.spark.sql.streaming.StreamingQueryProgress;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.LongAccumulator;
import org.jspecify.annotations.Nullable;

/**
 * Counts the rows that a query drops as late. For an aggregation Spark's own figure counts groups,
 * so a counter is put in front of each.
 */
final class LateRows implements UDF1<@Nullable Long, Boolean> {
  private static final String WATERMARKED = "spark.watermarkDelayMs";

  private final LongAccumulator count;

  /** Spark sends this object to the tasks anew for each micro-batch. */
  private volatile long watermarkMicros;

  LateRows(SparkSession spark, Instant watermark) {
    this.count = spark.sparkContext().longAccumulator();
    this.watermarkMicros = watermark.toEpochMilli() * 1000;
  }

  /** The same stream, counting. */
  Dataset<Row> watch(Dataset<Row> stream) {
    return frame(stream, watch(stream, stream.queryExecution().analyzed()));
  }

  /** The figure of a micro-batch that has ended, whose watermark the next one drops by. */
  long take(StreamingQueryProgress ended, Instant watermark) {
    long groups = 0;
    long rows = 0;
    for (StateOperatorProgress step : ended.stateOperators()) {
      if (step.operatorName().matches(".*[sS]tateStoreSave.*")) {
        groups += step.numRowsDroppedByWatermark();
      } else {
        rows += step.numRowsDroppedByWatermark();
      }
    }
    long counted = count.sum();
    count.reset();
    watermarkMicros = watermark.toEpochMilli() * 1000;
    return rows + (groups == 0 ? 0 : Math.max(groups, counted));
  }

  @Override
  public Boolean call(@Nullable Long endMicros) {
    if (endMicros != null && endMicros <= watermarkMicros) {
      count.add(1L);
    }
    return true;
  }

  private LogicalPlan watch(Dataset<Row> stream, LogicalPlan plan) {
    if (!plan.isStreaming()) {
      return plan;
    }
    LogicalPlan watched = plan.mapChildren(child -> watch(stream, child));
    return eventTime(watched)
        .map(time -> watched.mapChildren(child -> counting(frame(stream, child), time)))
        .orElse(watched);
  }

  private LogicalPlan counting(Dataset<Row> input, StructField time) {
    boolean unique =
        Arrays.stream(input.columns()).filter(time.name()::equalsIgnoreCase).count() == 1;
    Column key = Columns.named(time.name());
    Column end = time.dataType() instanceof StructType ? key.getField("end") : key;
    Column counter =
        udf(this, DataTypes.BooleanType).asNondeterministic().apply(functions.unix_micros(end));
    return (unique ? input.filter(counter) : input).queryExecution().analyzed();
  }

  /** The window or time that an aggregation groups by. */
  private static Optional<StructField> eventTime(LogicalPlan plan) {
    if (plan instanceof Distinct) {
      return Arrays.stream(plan.schema().fields())
          .filter(key -> key.metadata().contains(WATERMARKED))
          .findFirst();
    }
    if (plan instanceof Aggregate) {
      // The accessor's type differs between Scala 2.12 and 2.13.
      var keys = ((scala.collection.Iterable<?>) plan.productElement(0)).iterator();
      while (keys.hasNext()) {
        if (keys.next() instanceof Attribute key && key.metadata().contains(WATERMARKED)) {
          return Optional.of(DataTypes.createStructField(key.name(), key.dataType(), true));
        }
      }
    }
    return Optional.empty();
  }

  /** The class that has this method differs between Spark 3.5 and 4. */
  private static Dataset<Row> frame(Dataset<Row> like, LogicalPlan plan) {
    try {
      return ((Dataset<?>)
              MethodUtils.invokeStaticMethod(like.getClass(), "ofRows", like.sparkSession(), plan))
          .toDF();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
