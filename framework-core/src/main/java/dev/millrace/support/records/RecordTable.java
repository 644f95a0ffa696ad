package dev.millrace.support.records;

import java.util.List;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Planned tasks as a table of Spark's DataSource V2. */
final class RecordTable implements SupportsRead, Scan, Batch {
  private final StructType schema;
  private final List<? extends InputPartition> tasks;
  private final PartitionReaderFactory factory;

  /** The schema is that of the data columns. */
  RecordTable(
      StructType schema, List<? extends InputPartition> tasks, PartitionReaderFactory factory) {
    this.schema = RecordRow.schema(schema);
    this.tasks = tasks;
    this.factory = factory;
  }

  @Override
  public String name() {
    return "millrace";
  }

  @Override
  @SuppressWarnings("deprecation") // Spark 3.5 requires this method.
  public StructType schema() {
    return schema;
  }

  @Override
  public StructType readSchema() {
    return schema;
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return () -> this;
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
