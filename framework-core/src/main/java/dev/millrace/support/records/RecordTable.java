package dev.millrace.support.records;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Planned tasks as a table of Spark's DataSource V2. */
final class RecordTable implements SupportsRead, Scan, Batch {
  /** Spark builds a provider from its name and passes it only strings, on the calling thread. */
  private static final ThreadLocal<RecordTable> LOADING = new ThreadLocal<>();

  private final List<RecordTask> tasks;
  private final RecordTask.Factory factory;

  RecordTable(List<RecordTask> tasks, RecordTask.Factory factory) {
    this.tasks = tasks;
    this.factory = factory;
  }

  Dataset<Row> load(SparkSession spark) {
    LOADING.set(this);
    try {
      return spark.read().format(Provider.class.getName()).load();
    } finally {
      LOADING.remove();
    }
  }

  @Override
  public String name() {
    return "millrace";
  }

  @Override
  @SuppressWarnings("deprecation") // Spark 3.5 requires this method.
  public StructType schema() {
    return readSchema();
  }

  @Override
  public StructType readSchema() {
    return RecordRow.schema(factory.schema());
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

  /** Hands Spark the table that is being loaded. */
  public static final class Provider implements TableProvider {
    @Override
    public StructType inferSchema(CaseInsensitiveStringMap options) {
      return LOADING.get().readSchema();
    }

    @Override
    public Table getTable(StructType schema, Transform[] parts, Map<String, String> options) {
      return LOADING.get();
    }
  }
}
