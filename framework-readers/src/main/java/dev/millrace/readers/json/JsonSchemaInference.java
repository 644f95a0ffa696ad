package dev.millrace.readers.json;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The columns of JSON that has no declared schema, in JSON's own types: string, boolean, long,
 * double, struct and array. A column whose values are of several kinds is a string.
 */
final class JsonSchemaInference {
  private final Node root = new Node("");
  private final Map<String, List<String>> spellings = new HashMap<>();
  private final Set<String> inOneObject = new HashSet<>();
  private int columns;

  /** The columns of several files. Only at the top may one that is always null keep no type. */
  static StructType merge(List<StructType> ofFiles) {
    JsonSchemaInference all = new JsonSchemaInference();
    ofFiles.forEach(schema -> all.root.add(schema));
    return new StructType(
        Arrays.stream(all.ofFile().fields())
            .map(
                field ->
                    field.dataType() instanceof NullType
                        ? field
                        : field(field.name(), settle(field.dataType())))
            .toArray(StructField[]::new));
  }

  /** Takes account of one row. Anything but an object will be a reject. */
  void add(JsonNode row) {
    if (row.isObject()) {
      root.add(row);
    }
  }

  /** How many columns there are, nested ones included. */
  int columns() {
    return columns;
  }

  /**
   * For each path in lower case whose key has several spellings, those spellings, in the order in
   * which they first occur.
   *
   * @param together whether to give only the keys of which one object has two spellings
   */
  Map<String, List<String>> rivalSpellings(boolean together) {
    Map<String, List<String>> rivals = new HashMap<>(spellings);
    rivals.keySet().removeIf(path -> together && !inOneObject.contains(path));
    return rivals;
  }

  StructType ofFile() {
    return root.type() instanceof StructType struct ? struct : new StructType();
  }

  private static DataType settle(DataType type) {
    if (type instanceof StructType struct && !struct.isEmpty()) {
      return new StructType(
          Arrays.stream(struct.fields())
              .map(field -> field(field.name(), settle(field.dataType())))
              .toArray(StructField[]::new));
    }
    if (type instanceof ArrayType array) {
      return DataTypes.createArrayType(settle(array.elementType()));
    }
    return type instanceof NullType || type instanceof StructType ? DataTypes.StringType : type;
  }

  private static StructField field(String name, DataType type) {
    return DataTypes.createStructField(name, type, true);
  }

  private enum Kind {
    NULL,
    BOOLEAN,
    LONG,
    DOUBLE,
    STRING,
    STRUCT,
    ARRAY
  }

  private final class Node {
    private final Map<String, Node> fields = new LinkedHashMap<>();
    private final Map<String, String> firstSpellings = new HashMap<>();
    private final String prefix;
    private @Nullable Node element;
    private Kind kind = Kind.NULL;

    Node(String prefix) {
      this.prefix = prefix;
    }

    void add(JsonNode value) {
      if (value.isObject() && widen(Kind.STRUCT)) {
        for (Map.Entry<String, JsonNode> entry : value.properties()) {
          addKey(value, entry.getKey(), entry.getValue());
        }
      } else if (value.isArray() && widen(Kind.ARRAY)) {
        value.forEach(item -> element().add(item));
      } else if (value.isIntegralNumber()) {
        widen(value.canConvertToLong() ? Kind.LONG : Kind.STRING);
      } else if (!value.isNull()) {
        widen(value.isNumber() ? Kind.DOUBLE : value.isBoolean() ? Kind.BOOLEAN : Kind.STRING);
      }
    }

    void add(DataType type) {
      if (type instanceof StructType struct && widen(Kind.STRUCT)) {
        Arrays.stream(struct.fields()).forEach(field -> child(field.name()).add(field.dataType()));
      } else if (type instanceof ArrayType array && widen(Kind.ARRAY)) {
        element().add(array.elementType());
      } else if (!(type instanceof NullType)) {
        widen(Kind.valueOf(type.typeName().toUpperCase(Locale.ROOT)));
      }
    }

    DataType type() {
      return switch (kind) {
        case NULL -> DataTypes.NullType;
        case BOOLEAN -> DataTypes.BooleanType;
        case LONG -> DataTypes.LongType;
        case DOUBLE -> DataTypes.DoubleType;
        case STRING -> DataTypes.StringType;
        case ARRAY -> DataTypes.createArrayType(element().type());
        case STRUCT ->
            new StructType(
                fields.entrySet().stream()
                    .map(it -> field(it.getKey(), it.getValue().type()))
                    .toArray(StructField[]::new));
      };
    }

    /** Says whether the node is now of this kind. */
    private boolean widen(Kind other) {
      if (kind == Kind.NULL || kind == other) {
        kind = other;
      } else {
        kind =
            Set.of(kind, other).equals(Set.of(Kind.LONG, Kind.DOUBLE)) ? Kind.DOUBLE : Kind.STRING;
      }
      return kind == other;
    }

    /**
     * The values of a second spelling will be rejects, so they have no say in the column's type.
     */
    private void addKey(JsonNode object, String key, JsonNode value) {
      String first = firstSpelling(key);
      if (first.equals(key)) {
        child(key).add(value);
        return;
      }
      String path = prefix + key.toLowerCase(Locale.ROOT);
      List<String> known =
          spellings.computeIfAbsent(path, ignored -> new ArrayList<>(List.of(first)));
      if (!known.contains(key)) {
        known.add(key);
        columns++;
      }
      if (known.stream().anyMatch(other -> !other.equals(key) && object.has(other))) {
        inOneObject.add(path);
      }
    }

    /** Spark cannot tell apart names that differ only in letter case. */
    private String firstSpelling(String name) {
      return firstSpellings.computeIfAbsent(name.toLowerCase(Locale.ROOT), ignored -> name);
    }

    private Node child(String name) {
      return fields.computeIfAbsent(
          firstSpelling(name),
          ignored -> {
            columns++;
            return new Node(prefix + name.toLowerCase(Locale.ROOT) + ".");
          });
    }

    private Node element() {
      if (element == null) {
        element = new Node(prefix);
      }
      return element;
    }
  }
}
