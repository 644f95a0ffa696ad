package dev.millrace.internal.state;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.millrace.spi.TableSource;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far an incremental source has been read.
 *
 * @param location for files, the fixed start of their path, which the ledger's names are relative
 *     to; for a topic, its name and id
 * @param ledger the state files that list the files that were read, oldest first
 * @param lastNew when it last had something new, or was first looked at
 * @param offsets null unless it is a topic
 * @param cursor null unless it is a table
 */
public record Position(
    @JsonProperty("location") String location,
    @JsonProperty("ledger") List<String> ledger,
    @JsonProperty("lastNew") Instant lastNew,
    @JsonProperty("offsets") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Offsets offsets,
    @JsonProperty("cursor") @JsonInclude(JsonInclude.Include.NON_NULL)
        TableSource.@Nullable Cursor cursor) {
  /**
   * How far a topic has been read.
   *
   * @param next the first unread offset of each partition
   * @param starts where the config's {@code ranges} or {@code offsets} last made each one start
   * @param gaps the latest losses that an operator has accepted
   */
  public record Offsets(
      @JsonProperty("next") Map<Integer, Long> next,
      @JsonProperty("starts") Map<Integer, Long> starts,
      @JsonProperty("gaps") List<String> gaps) {}

  /** A position in files. */
  public Position(String location, List<String> ledger, Instant lastNew) {
    this(location, ledger, lastNew, null, null);
  }

  /** A position in a topic. */
  public Position(String location, Instant lastNew, @Nullable Offsets offsets) {
    this(location, List.of(), lastNew, offsets, null);
  }

  /** Whether it says nothing that a source would miss. */
  @JsonIgnore
  public boolean isBlank() {
    return ledger.isEmpty() && offsets == null && (cursor == null || cursor.read() == null);
  }
}
