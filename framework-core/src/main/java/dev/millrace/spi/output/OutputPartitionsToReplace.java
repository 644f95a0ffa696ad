package dev.millrace.spi.output;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * The partitions that a run has read whole for one output. The run replaces exactly these: it may
 * have no rows for any other, and one of these for which it has no rows becomes empty. A partition
 * is given as its values by lower-case column name, with null as "".
 */
public interface OutputPartitionsToReplace {
  /** The partition columns, in lower case. */
  Set<String> columns();

  boolean contains(Map<String, String> partition);

  /** Whether each partition that was read is among these. */
  boolean areAllAmong(List<Map<String, String>> partitions);

  /** Refuses a partition that was not read. */
  void require(Map<String, String> partition);

  /** Refuses rows that lie in a partition which was not read. */
  void require(Dataset<Row> rows);

  /** One row for each partition, with the output's types. */
  Dataset<Row> asRows(SparkSession spark);
}
