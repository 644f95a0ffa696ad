package dev.millrace.support.records;

import dev.millrace.support.spark.NoPushdownDataSourceTable;
import java.util.List;
import java.util.OptionalLong;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.types.StructType;

/** Planned tasks as a table of Spark's DataSource V2. */
final class RecordReaderDataSourceTable extends NoPushdownDataSourceTable
    implements Batch, SupportsReportStatistics {
  private final List<? extends InputPartition> tasks;
  private final PartitionReaderFactory factory;
  private final long bytes;

  /** The schema and the size in bytes are those of the data columns. */
  RecordReaderDataSourceTable(
      StructType schema,
      List<? extends InputPartition> tasks,
      PartitionReaderFactory factory,
      long bytes) {
    super("millrace", LazyRecordInternalRow.schema(schema), TableCapability.BATCH_READ);
    this.tasks = tasks;
    this.factory = factory;
    // Spark takes a share of the size away with each column that it drops.
    this.bytes =
        (long) ((double) bytes * readSchema().defaultSize() / Math.max(1, schema.defaultSize()));
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public InputPartition[] planInputPartitions() {
    return tasks.toArray(InputPartition[]::new);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return factory;
  }

  /** It lets a join broadcast a small table. */
  @Override
  public Statistics estimateStatistics() {
    return new Statistics() {
      @Override
      public OptionalLong sizeInBytes() {
        return OptionalLong.of(bytes);
      }

      @Override
      public OptionalLong numRows() {
        return OptionalLong.empty();
      }
    };
  }
}
