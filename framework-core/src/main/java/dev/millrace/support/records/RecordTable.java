package dev.millrace.support.records;

import java.util.List;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.types.StructType;

/** Planned tasks as a table of Spark's DataSource V2. */
final class RecordTable extends OwnScan implements Batch {
  private final List<? extends InputPartition> tasks;
  private final PartitionReaderFactory factory;

  /** The schema is that of the data columns. */
  RecordTable(
      StructType schema, List<? extends InputPartition> tasks, PartitionReaderFactory factory) {
    super("millrace", RecordRow.schema(schema), TableCapability.BATCH_READ);
    this.tasks = tasks;
    this.factory = factory;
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
}
