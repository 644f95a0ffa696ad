package dev.millrace.spi.source;

import dev.millrace.OffsetRange;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where the rows of a scan lie, as rejects and the run's report say it.
 *
 * @param files the names that the values of {@link dev.millrace.validation.Columns#FILE} stand for
 * @param topic null unless those values are partitions of this topic, and the lines are offsets
 * @param offsets what is read of each such partition
 * @param table null unless the rows are those of this table
 */
public record SourceRowLocations(
    List<String> files,
    @Nullable String topic,
    @Nullable Map<Integer, OffsetRange> offsets,
    @Nullable String table)
    implements Serializable {
  /** For rows that were computed, and lie nowhere. */
  public static final SourceRowLocations NONE = inFiles(List.of());

  public static SourceRowLocations inFiles(List<String> names) {
    return new SourceRowLocations(names, null, null, null);
  }

  public static SourceRowLocations inTopic(String topic, Map<Integer, OffsetRange> offsets) {
    return new SourceRowLocations(List.of(), topic, offsets, null);
  }

  public static SourceRowLocations inTable(String table) {
    return new SourceRowLocations(List.of(), null, null, table);
  }
}
