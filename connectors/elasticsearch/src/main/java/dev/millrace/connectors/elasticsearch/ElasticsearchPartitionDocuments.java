package dev.millrace.connectors.elasticsearch;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.MillraceException;
import java.io.Serializable;
import java.util.Collections;
import java.util.Iterator;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * The documents that an index holds in the partitions of a run.
 *
 * @param sequence that of the run
 */
record ElasticsearchPartitionDocuments(
    ElasticsearchClient cluster,
    String index,
    ElasticsearchPartitionFilter partitions,
    String owner,
    long sequence)
    implements Serializable {
  private static final int PAGE = 1000;
  private static final String KEEP_ALIVE = "5m";

  /** The id and the version of each. One task reads them, page by page. */
  Dataset<Row> read(SparkSession spark) {
    return spark
        .range(0, 1, 1, 1)
        .flatMap(
            (FlatMapFunction<Long, Row>) one -> scroll(),
            Encoders.row(
                new StructType()
                    .add(RowToDocumentConverter.ID, "string")
                    .add(RowToDocumentConverter.VERSION, "long")));
  }

  private Iterator<Row> scroll() {
    cluster.call("POST", "/" + index + "/_refresh", "");
    JsonNode first =
        cluster.call(
            "POST",
            "/%s/_search?scroll=%s&allow_partial_search_results=false".formatted(index, KEEP_ALIVE),
            "{\"size\":%s,\"_source\":false,\"version\":true,\"sort\":\"_doc\",\"query\":%s}"
                .formatted(PAGE, partitions.query()));
    // A scroll is a snapshot. If this run was not complete when it was taken, it has no document
    // of a later run, which a driver that was paused must not delete.
    if (ElasticsearchCommitMarkers.read(cluster, index, owner)
        .filter(it -> it.sequence() >= sequence)
        .isPresent()) {
      release(first);
      return Collections.emptyIterator();
    }
    long total = first.at("/hits/total/value").asLong();
    return Stream.iterate(new Page(first, 0), page -> hasHits(page, total), this::next)
        .flatMap(page -> StreamSupport.stream(page.hits().spliterator(), false))
        .filter(hit -> partitions.contains(hit.path("_id").asText()))
        .map(hit -> RowFactory.create(hit.path("_id").asText(), hit.path("_version").asLong()))
        .iterator();
  }

  /** One answer, and how many hits came before it. */
  private record Page(JsonNode answer, long before) {
    JsonNode hits() {
      return answer.at("/hits/hits");
    }
  }

  private Page next(Page page) {
    return new Page(
        cluster.call("POST", "/_search/scroll", scrollId(page.answer()).put("scroll", KEEP_ALIVE)),
        page.before() + page.hits().size());
  }

  /** A request that was repeated after its answer was lost has skipped a page. */
  private boolean hasHits(Page page, long total) {
    if (!page.hits().isEmpty()) {
      return true;
    }
    release(page.answer());
    if (page.before() != total) {
      throw new MillraceException(
          "Index %s listed %s of %s documents. Check the cluster's health, and run again."
              .formatted(index, page.before(), total));
    }
    return false;
  }

  private void release(JsonNode answer) {
    cluster.send("DELETE", "/_search/scroll", scrollId(answer));
  }

  private static ObjectNode scrollId(JsonNode answer) {
    return ElasticsearchClient.JSON
        .createObjectNode()
        .put("scroll_id", answer.path("_scroll_id").asText());
  }
}
