package dev.millrace.internal.catalyst.stream;

import static java.util.Objects.requireNonNull;
import static org.apache.spark.sql.functions.lit;

import dev.millrace.support.spark.InTaskDataFrameEvaluator;
import dev.millrace.support.spark.NoPushdownDataSourceTable;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.connector.read.streaming.ReadLimit;
import org.apache.spark.sql.connector.read.streaming.SupportsAdmissionControl;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A streaming source that moves only when a run offers it rows. Its offset is the run's id, so each
 * run is exactly one micro-batch of every query that reads it.
 */
final class RunDrivenStreamingSource extends NoPushdownDataSourceTable {
  /** The last column, which transactions do not see. It tells a run's rows apart. */
  static final String ROW_NUMBER = "__millrace_row";

  private static final String FEED_NAME = "millrace.feed";

  private long run;
  private @Nullable InTaskDataFrameEvaluator rows;

  private static final class RunOffset extends Offset {
    private final long run;

    RunOffset(long run) {
      this.run = run;
    }

    @Override
    public String json() {
      return Long.toString(run);
    }
  }

  /** Columns lose their metadata, which may hold the watermark of a query that wrote them. */
  RunDrivenStreamingSource(String name, StructType columns) {
    super(
        name,
        new StructType(
                Arrays.stream(columns.asNullable().fields())
                    .map(field -> DataTypes.createStructField(field.name(), field.dataType(), true))
                    .toArray(StructField[]::new))
            .add(
                ROW_NUMBER,
                DataTypes.LongType,
                true,
                new MetadataBuilder().putString(FEED_NAME, name).build()),
        TableCapability.MICRO_BATCH_READ);
  }

  static boolean isRowNumber(Attribute column) {
    return column.metadata().contains(FEED_NAME);
  }

  /** The name of the feed whose rows this column numbers. */
  static String nameOf(Attribute rowNumber) {
    return rowNumber.metadata().getString(FEED_NAME);
  }

  /** Starts the run's micro-batch in each query that waits for nothing else. */
  synchronized void offer(long id, Supplier<Dataset<Row>> dataset) {
    if (id != run) {
      Dataset<Row> given = dataset.get();
      rows =
          new InTaskDataFrameEvaluator(
              List.of(given.columns()).contains(ROW_NUMBER)
                  ? given
                  : given.withColumn(ROW_NUMBER, lit(null).cast(DataTypes.LongType)));
      run = id;
      notifyAll();
    }
  }

  @Override
  public MicroBatchStream toMicroBatchStream(String checkpointLocation) {
    return new Reading();
  }

  private synchronized InTaskDataFrameEvaluator offered() {
    return requireNonNull(rows);
  }

  /** Waiting, rather than answering "nothing new", keeps a query's feeds in step. */
  private synchronized Offset after(long last) {
    try {
      while (rows == null || run == last) {
        wait();
      }
      return new RunOffset(run);
    } catch (InterruptedException e) {
      // This is how Spark stops a query.
      throw new UncheckedIOException(new InterruptedIOException());
    }
  }

  private final class Reading implements MicroBatchStream, SupportsAdmissionControl {
    @Override
    public Offset initialOffset() {
      return new RunOffset(0);
    }

    @Override
    public Offset latestOffset(Offset start, ReadLimit limit) {
      return after(Long.parseLong(start.json()));
    }

    @Override
    public Offset latestOffset() {
      return after(0);
    }

    @Override
    public Offset deserializeOffset(String json) {
      return new RunOffset(Long.parseLong(json));
    }

    @Override
    public InputPartition[] planInputPartitions(Offset start, Offset end) {
      return offered().tasks().toArray(InputPartition[]::new);
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
      return offered();
    }

    @Override
    public void commit(Offset end) {
      // The run's decision is the commit.
    }

    @Override
    public void stop() {
      // The rows belong to the run.
    }

    @Override
    public String toString() {
      return name();
    }
  }
}
