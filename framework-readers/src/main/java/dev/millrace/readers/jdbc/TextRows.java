package dev.millrace.readers.jdbc;

import dev.millrace.support.jdbc.Database;
import dev.millrace.validation.Columns;
import java.util.Collections;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Reads columns as text, for a format that lies in a database. */
public final class TextRows {
  private static final int FETCH_SIZE = 2000;

  private TextRows() {}

  /**
   * Describes the rows, with one partition for each part.
   *
   * @param parts what follows FROM
   * @param snapshot what {@code shareSnapshot} gave
   */
  public static Dataset<Row> of(
      SparkSession spark,
      Database database,
      String title,
      List<String> columns,
      List<String> parts,
      String snapshot) {
    return new Fetching(
            database,
            title,
            Columns.strings(columns),
            columns,
            Collections.nCopies(columns.size(), Stored.TEXT),
            FETCH_SIZE,
            snapshot)
        .rows(spark, parts.stream().map(Condition::new).toList())
        .drop(Columns.PROBLEMS);
  }
}
