package dev.millrace.connectors.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.spi.ConnectorContext;
import dev.millrace.spi.output.Output;
import dev.millrace.spi.output.OutputTestDouble;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A real Delta table in a test's folder, in place of the table at {@code path}. */
record DeltaTestDouble(String path, DeltaOutput.Rules rules, ConnectorContext context)
    implements OutputTestDouble.InFolder {
  @Override
  public Output connect(String folder) {
    // Hadoop's settings could make a cluster the default file system.
    ConnectorContext local =
        new ConnectorContext(
            context.owner(), context.zone(), context.defaults(), Map.of(), context.path());
    return new DeltaOutput(tableIn(folder), rules, local);
  }

  @Override
  public Dataset<Row> read(SparkSession spark, String folder) {
    String table = tableIn(folder);
    return DeltaSparkSession.with(
        spark,
        context.defaults(),
        "read " + table,
        delta ->
            DeltaTableMetadata.of(delta, table).exists()
                ? delta.read().format("delta").load(table)
                : delta.emptyDataFrame());
  }

  private String tableIn(String folder) {
    return folder + "/tables/" + UUID.nameUUIDFromBytes(new Path(path).toString().getBytes(UTF_8));
  }
}
