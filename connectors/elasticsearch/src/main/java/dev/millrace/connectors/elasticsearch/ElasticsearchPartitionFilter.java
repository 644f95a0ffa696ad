package dev.millrace.connectors.elasticsearch;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.spi.Variables;
import dev.millrace.validation.Columns;
import java.io.Serializable;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.TimestampType;

/**
 * The partitions of an index that a run has read whole. A document's id says exactly whether it
 * lies in one, while its fields may be analysed or rounded. So the query only narrows the search.
 *
 * @param keyLength the number of columns in the key
 * @param positions where the partition columns stand in the key
 * @param values those of each partition, as ids spell them
 * @param query JSON that finds at least the documents of these partitions
 */
record ElasticsearchPartitionFilter(
    int keyLength, List<Integer> positions, Set<List<String>> values, String query)
    implements Serializable {
  /** A server turns each date into a clause, and allows 1,024 of those in a query. */
  private static final int MOST_TERMS = 300;

  /** The fields are the {@code properties} of the index's mapping. */
  static ElasticsearchPartitionFilter of(
      Dataset<Row> partitions, List<String> key, JsonNode fields) {
    StructField[] columns = partitions.schema().fields();
    Column[] parts =
        RowToDocumentConverter.idParts(
            partitions,
            Arrays.stream(partitions.columns()).map(Columns::named).toArray(Column[]::new));
    Set<List<String>> values = new HashSet<>();
    for (Row row : partitions.select(parts).collectAsList()) {
      // No key is null.
      if (!row.anyNull()) {
        values.add(IntStream.range(0, columns.length).mapToObj(row::getString).toList());
      }
    }
    ObjectNode query = ElasticsearchClient.JSON.createObjectNode();
    ArrayNode filters = query.putObject("bool").putArray("filter");
    for (int i = 0; i < columns.length; i++) {
      int column = i;
      List<String> terms =
          values.stream().map(it -> term(columns[column], it.get(column))).distinct().toList();
      if (findsAll(fields.path(columns[i].name()), columns[i], terms)) {
        terms.forEach(filters.addObject().putObject("terms").putArray(columns[i].name())::add);
      }
    }
    return new ElasticsearchPartitionFilter(
        key.size(),
        Arrays.stream(columns).map(column -> positionIn(key, column)).toList(),
        values,
        query.toString());
  }

  static ElasticsearchPartitionFilter parse(String stored) {
    return ElasticsearchClient.JSON.convertValue(
        Variables.json(stored).orElseThrow(), ElasticsearchPartitionFilter.class);
  }

  String toStore() {
    return ElasticsearchClient.JSON.valueToTree(this).toString();
  }

  boolean contains(String id) {
    JsonNode parts =
        keyLength == 1
            ? ElasticsearchClient.JSON.createArrayNode().add(id)
            : Variables.json(id).orElse(ElasticsearchClient.JSON.missingNode());
    return parts.size() == keyLength
        && values.contains(positions.stream().map(it -> parts.path(it).asText()).toList());
  }

  private static int positionIn(List<String> key, StructField column) {
    return IntStream.range(0, key.size())
        .filter(i -> key.get(i).equalsIgnoreCase(column.name()))
        .findFirst()
        .orElseThrow();
  }

  private static String term(StructField column, String idPart) {
    return column.dataType() instanceof TimestampType
        ? Instant.EPOCH.plus(Long.parseLong(idPart), ChronoUnit.MICROS).toString()
        : idPart;
  }

  /** Whether a search for these terms is certain to find each document that has one. */
  private static boolean findsAll(JsonNode field, StructField column, List<String> terms) {
    int longest = field.path("ignore_above").asInt(Integer.MAX_VALUE);
    return field.path("type").asText().matches("keyword|integer|long|date")
        && field.path("index").asBoolean(true)
        && !field.has("format")
        && column.dataType().typeName().matches("string|byte|short|integer|long|date|timestamp")
        && terms.size() <= MOST_TERMS
        && terms.stream().allMatch(term -> term.length() <= longest);
  }
}
