package dev.millrace.connectors.gen3;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.millrace.validation.Columns;
import dev.millrace.validation.Misfit;
import dev.millrace.validation.Problem;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Gives the properties in a node's JSON the dictionary's types. A node with one that does not fit
 * is a reject.
 */
record Gen3NodePropertyParser(Map<String, DataType> types) implements Serializable {
  static final List<String> COLUMNS = List.of("node_id", "_props");

  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS,
              DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  /** Takes the rows of a node table. */
  Dataset<Row> apply(Dataset<Row> table) {
    StructType parsed =
        new StructType()
            .add(Gen3NodeAndEdgeTables.AT, DataTypes.StringType)
            .add(Columns.RAW, DataTypes.StringType)
            .add(Columns.PROBLEMS, Problem.LIST);
    for (Map.Entry<String, DataType> type : types.entrySet()) {
      parsed = parsed.add(type.getKey(), type.getValue());
    }
    return table
        .sparkSession()
        .createDataFrame(
            table.javaRDD().map(row -> parse(row.getString(0), row.getString(1))), parsed);
  }

  private Row parse(@Nullable String id, @Nullable String json) {
    List<Row> problems = new ArrayList<>();
    JsonNode node = parse(json);
    if (id == null || !node.isObject()) {
      problems.add(
          RowFactory.create(
              null, Problem.FORMAT, "has no node_id, or its _props are no JSON object", null));
    }
    List<@Nullable Object> values = new ArrayList<>();
    types.forEach(
        (name, type) -> {
          try {
            values.add(value(node.path(name), type));
          } catch (ArithmeticException | NumberFormatException e) {
            values.add(null);
            problems.add(RowFactory.create(name, Problem.TYPE, Misfit.of(type).getMessage(), null));
          }
        });
    values.addAll(0, Arrays.asList(id, problems.isEmpty() ? null : json, problems.toArray()));
    return RowFactory.create(values.toArray());
  }

  private static JsonNode parse(@Nullable String json) {
    try {
      return JSON.readTree(requireNonNullElse(json, ""));
    } catch (JsonProcessingException e) {
      return JSON.missingNode();
    }
  }

  private static @Nullable Object value(JsonNode node, DataType type) {
    if (node.isMissingNode() || node.isNull()) {
      return null;
    }
    if (type instanceof ArrayType list) {
      List<@Nullable Object> items = new ArrayList<>();
      (node.isArray() ? node : List.of(node))
          .forEach(item -> items.add(value(item, list.elementType())));
      return items.toArray();
    }
    if (type instanceof StringType) {
      return node.isValueNode() ? node.asText() : node.toString();
    }
    BigDecimal number = node.isNumber() ? node.decimalValue() : new BigDecimal(node.asText());
    return type instanceof LongType
        ? (Object) number.longValueExact()
        : (Object) number.doubleValue();
  }
}
