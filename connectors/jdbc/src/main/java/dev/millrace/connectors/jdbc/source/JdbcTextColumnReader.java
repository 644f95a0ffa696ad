package dev.millrace.connectors.jdbc.source;

import dev.millrace.connectors.jdbc.JdbcConnectionFactory;
import dev.millrace.validation.Columns;
import java.util.Collections;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Reads columns as text, for a format that lies in a database. */
public final class JdbcTextColumnReader {
  private static final int FETCH_SIZE = 2000;

  private JdbcTextColumnReader() {}

  /**
   * Describes the rows, with one partition for each part.
   *
   * @param parts what follows FROM
   * @param snapshot what {@code shareSnapshot} gave
   */
  public static Dataset<Row> of(
      SparkSession spark,
      JdbcConnectionFactory database,
      String title,
      List<String> columns,
      List<String> parts,
      String snapshot) {
    return new JdbcQueryPartitionReader(
            database,
            title,
            Columns.strings(columns),
            columns,
            Collections.nCopies(columns.size(), ResultSetColumnReader.TEXT),
            FETCH_SIZE,
            snapshot)
        .rows(spark, parts.stream().map(FromClause::new).toList())
        .drop(Columns.PROBLEMS);
  }
}
