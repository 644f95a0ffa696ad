package dev.millrace.internal.spark;

import dev.millrace.internal.files.FileEntry;
import dev.millrace.internal.files.Slice;
import dev.millrace.spi.Range;
import dev.millrace.spi.TableSource;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a validated dataset's rows come from.
 *
 * @param kind "source" or "transaction"
 * @param files the names of a source's files, by index
 * @param topic null unless the rows are records of one
 * @param offsets null unless the rows are records of a topic
 * @param table null unless the rows are those of one
 */
record Provenance(
    String kind,
    List<String> files,
    @Nullable String topic,
    @Nullable Map<Integer, Range> offsets,
    @Nullable String table,
    boolean mayHaveRows)
    implements Serializable {
  static final Provenance COMPUTED =
      new Provenance("transaction", List.of(), null, null, null, true);

  static Provenance none(String kind) {
    return new Provenance(kind, List.of(), null, null, null, false);
  }

  /** The same source, for rows that earlier runs read from these files. */
  Provenance replaying(List<String> names) {
    return new Provenance(kind, names, topic, offsets, table, true);
  }

  static Provenance of(Slice slice) {
    return new Provenance(
        "source",
        slice.files().stream().map(FileEntry::name).toList(),
        null,
        null,
        null,
        !slice.files().isEmpty());
  }

  static Provenance of(String topic, Map<Integer, Range> offsets) {
    return new Provenance("source", List.of(), topic, offsets, null, !offsets.isEmpty());
  }

  static Provenance of(String table, TableSource.Span span) {
    return new Provenance(
        "source", List.of(), null, null, table, !span.equals(TableSource.Span.NONE));
  }

  /** Whether a second scan could give other rows: a table may be changed, and a topic compacted. */
  boolean isReadOnce() {
    return mayHaveRows && (topic != null || table != null);
  }

  /** The file, or the topic's partition, that a value of {@link Columns#FILE} stands for. */
  String place(int index) {
    return topic == null ? files.get(index) : topic + "-" + index;
  }
}
