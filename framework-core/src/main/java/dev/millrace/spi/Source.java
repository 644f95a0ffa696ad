package dev.millrace.spi;

import dev.millrace.validation.TextStyle;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A format whose records lie at rising offsets in numbered partitions. Millrace keeps the offsets,
 * chooses each run's ranges, and applies the rules.
 */
public interface Source extends Format {
  /** The columns that {@code addColumns} may ask for. */
  StructType addable();

  /**
   * Reads the settings of one source, and connects to nothing yet.
   *
   * @param schema the declared columns, or null if the source declares none
   * @param added those of {@link #addable} that the rows are to have
   * @return none only after a problem has been recorded
   */
  Optional<Connection> configure(
      Settings settings, @Nullable StructType schema, StructType added, Site site);

  /** A format with its settings. Any method may throw a {@link dev.millrace.MillraceException}. */
  interface Connection extends AutoCloseable {
    /** The name of what it reads, as its server knows it. */
    String topic();

    /** What lineage calls it. */
    default Place place() {
      return new Place("millrace", topic());
    }

    /** How its records write numbers and times, if it says. */
    default Optional<TextStyle> style() {
      return Optional.empty();
    }

    /** What the server holds now. */
    Extent extent();

    /** For each partition that has one, the offset of its first record at or after the time. */
    Map<Integer, Long> offsetsAt(Instant time);

    /** The offsets that the server keeps for this reader, where it keeps any. */
    Map<Integer, Long> acknowledged();

    /** Tells the server how far the committed runs have read, for its monitors. */
    void acknowledge(Map<Integer, Long> offsets);

    /**
     * Describes every record in the ranges, good or bad. The result has the data columns, the added
     * ones, and the four of {@link dev.millrace.validation.Columns}, with the partition as the file
     * and the offset as the line. It is scanned once.
     *
     * @param ranges none is empty, but there may be none
     */
    Scan read(SparkSession spark, Map<Integer, Range> ranges);

    /** Frees its connections. The next call opens them again. */
    @Override
    void close();
  }

  /**
   * The records that can be read.
   *
   * @param id differs whenever the same offsets would mean other records
   */
  record Extent(String id, Map<Integer, Range> partitions) {}

  /**
   * The rows of some ranges.
   *
   * @param unreadColumns after a whole scan: the columns that records had and the schema lacks
   */
  record Scan(Dataset<Row> rows, Supplier<Set<String>> unreadColumns) {}
}
