package dev.millrace.internal.run;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Where a stream stands after a run.
 *
 * @param queries each result that keeps state between micro-batches
 * @param lookups for each source that is read whole, a digest of what its rejects were kept for
 */
public record StreamProgress(
    @JsonProperty("queries") Map<String, Query> queries,
    @JsonProperty("lookups") Map<String, String> lookups) {
  /** Before the first run, and in a batch workflow. */
  public static final StreamProgress NONE = new StreamProgress(Map.of(), Map.of());

  /**
   * One of Spark's queries. Its checkpoint counts only as far as this says.
   *
   * @param folder the name of its checkpoint
   * @param id Spark's id of the query
   * @param batch Spark's id of its last decided micro-batch
   * @param watermark that of the micro-batch; the next one drops the rows that it has passed
   * @param unfinished whether a run with no input could give more rows
   * @param signature what its state means; null in a mark of format version 1
   */
  public record Query(
      @JsonProperty("folder") String folder,
      @JsonProperty("id") String id,
      @JsonProperty("batch") long batch,
      @JsonProperty("watermark") Instant watermark,
      @JsonProperty("unfinished") boolean unfinished,
      @JsonProperty("signature") @JsonInclude(JsonInclude.Include.NON_NULL)
          @Nullable Signature signature) {}

  /**
   * What the state of a query depends on.
   *
   * @param spark the version of Spark that ran the query
   * @param parts a digest of each part of the query, such as its keys, by the part's name
   */
  public record Signature(
      @JsonProperty("spark") String spark, @JsonProperty("parts") Map<String, String> parts) {}

  /** Whether a run is due even if no source has anything new. */
  boolean wantsRun() {
    return queries.values().stream().anyMatch(Query::unfinished);
  }

  /** The same, with one result's state forgotten. */
  public StreamProgress without(String result) {
    Map<String, Query> rest = new TreeMap<>(queries);
    rest.remove(result);
    return new StreamProgress(rest, lookups);
  }
}
