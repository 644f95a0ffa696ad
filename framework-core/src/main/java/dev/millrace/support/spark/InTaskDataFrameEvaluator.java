package dev.millrace.support.spark;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Lets a DataSource V2 scan compute a DataFrame's partitions inside its own tasks, with no copy in
 * between. The DataFrame must need no shuffle.
 */
public final class InTaskDataFrameEvaluator implements PartitionReaderFactory {
  private final RDD<InternalRow> rows;
  private final transient List<InputPartition> tasks;

  private record Task(Partition partition) implements InputPartition {}

  public InTaskDataFrameEvaluator(Dataset<Row> frame) {
    this.rows = frame.queryExecution().toRdd();
    this.tasks = Arrays.stream(rows.partitions()).<InputPartition>map(Task::new).toList();
  }

  /** One for each partition. Only the driver has them. */
  public List<InputPartition> tasks() {
    return tasks;
  }

  @Override
  public PartitionReader<InternalRow> createReader(InputPartition task) {
    scala.collection.Iterator<InternalRow> iterator =
        rows.iterator(((Task) task).partition(), TaskContext.get());
    return reader(
        new Iterator<>() {
          @Override
          public boolean hasNext() {
            return iterator.hasNext();
          }

          @Override
          public InternalRow next() {
            return iterator.next();
          }
        });
  }

  /** The rows of a partition, as a scan gives them. */
  public static PartitionReader<InternalRow> reader(Iterator<InternalRow> iterator) {
    return new PartitionReader<>() {
      private @Nullable InternalRow row;

      @Override
      public boolean next() {
        row = iterator.hasNext() ? iterator.next() : null;
        return row != null;
      }

      @Override
      public InternalRow get() {
        return requireNonNull(row);
      }

      @Override
      public void close() {
        // The DataFrame's own readers close when the task ends.
      }
    };
  }
}
