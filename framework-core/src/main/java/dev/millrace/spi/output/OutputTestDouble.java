package dev.millrace.spi.output;

import java.io.IOException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** How the testkit writes to an output without its real target. It reaches no server. */
public sealed interface OutputTestDouble {
  /**
   * For a target that is a folder: the real connection, pointed at a folder of the test's.
   *
   * <p>Connections that share their real target must share this one too.
   */
  non-sealed interface InFolder extends OutputTestDouble {
    /** A connection to a target below this folder. */
    Output connect(String folder);

    /** All rows of that target, with no columns if it has not been created. */
    Dataset<Row> read(SparkSession spark, String folder) throws IOException;
  }

  /**
   * For a target on a server: the rules of its connection. The testkit holds the rows in memory,
   * and writes them as the connection's {@code mode}, {@code replacesBy} and {@code latestBy} say.
   */
  non-sealed interface InMemory extends OutputTestDouble {
    /** The real output, which is never connected. */
    ServerOutput real();

    /** As {@link ServerOutput#prepare}. */
    default Dataset<Row> prepare(Dataset<Row> rows) {
      return rows;
    }

    /**
     * Refuses the prepared rows if {@link ServerOutput#load} would, and gives them as the target
     * would hold them.
     *
     * @param held the columns of what the target holds; none if it has not been created
     */
    default Dataset<Row> load(StructType held, Dataset<Row> staged) {
      return staged;
    }

    /**
     * Whether the target is a table. A table keeps a column that a run lacks, and an upsert leaves
     * the values in that column as they are.
     */
    default boolean keepsColumns() {
      return false;
    }
  }
}
