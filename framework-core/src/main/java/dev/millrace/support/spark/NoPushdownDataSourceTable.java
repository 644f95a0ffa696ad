package dev.millrace.support.spark;

import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A table that is its own scan: nothing is pushed down into it. {@link
 * DataSourceV2DataFrameFactory} loads one.
 */
public abstract class NoPushdownDataSourceTable implements SupportsRead, Scan {
  private final String name;
  private final StructType schema;
  private final TableCapability capability;

  protected NoPushdownDataSourceTable(String name, StructType schema, TableCapability capability) {
    this.name = name;
    this.schema = schema;
    this.capability = capability;
  }

  @Override
  public String name() {
    return name;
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
    return Set.of(capability);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return () -> this;
  }
}
