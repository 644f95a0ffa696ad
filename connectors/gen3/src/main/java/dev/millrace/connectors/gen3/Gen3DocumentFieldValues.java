package dev.millrace.connectors.gen3;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.lit;

import dev.millrace.readers.yaml.YamlKeyValueWithLine;
import dev.millrace.validation.Columns;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Some fields of a document.
 *
 * @param rows gives them, with {@link Gen3NodeAndEdgeTables#OWNER}, in at most one row for each
 *     document
 * @param otherwise for some of them, the value of a document that has no row
 */
record Gen3DocumentFieldValues(
    YamlKeyValueWithLine at,
    List<String> names,
    Function<Gen3NodeAndEdgeTables, Dataset<Row>> rows,
    Map<String, Column> otherwise) {
  static Gen3DocumentFieldValues of(
      YamlKeyValueWithLine at,
      List<Gen3DocumentFieldMapping> props,
      Function<Gen3NodeAndEdgeTables, Dataset<Row>> rows) {
    return new Gen3DocumentFieldValues(
        at,
        props.stream().map(Gen3DocumentFieldMapping::name).toList(),
        rows,
        props.stream()
            .filter(prop -> prop.fn().equals(Optional.of(Gen3NodePropertyAggregation.COUNT)))
            .collect(
                Collectors.toMap(
                    Gen3DocumentFieldMapping::name, prop -> lit(0L), (first, second) -> first)));
  }

  /** The names of all; a problem is recorded for each that is there twice. */
  static Set<String> namesOf(List<Gen3DocumentFieldValues> pieces) {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    pieces.forEach(
        piece ->
            piece.names().stream()
                .filter(name -> !names.add(name))
                .forEach(
                    name ->
                        piece
                            .at()
                            .refuse(
                                "the document has two fields named \"%s\". Rename one"
                                    .formatted(name))));
    return names;
  }

  /** The rows of the first piece, with the fields of the others. */
  static Dataset<Row> assemble(List<Gen3DocumentFieldValues> pieces, Gen3NodeAndEdgeTables tables) {
    return addTo(pieces.get(0).rows().apply(tables), pieces.subList(1, pieces.size()), tables);
  }

  static Dataset<Row> addTo(
      Dataset<Row> documents, List<Gen3DocumentFieldValues> pieces, Gen3NodeAndEdgeTables tables) {
    Dataset<Row> all = documents;
    Map<String, Column> filled = new LinkedHashMap<>();
    for (Gen3DocumentFieldValues piece : pieces) {
      all = all.join(piece.rows().apply(tables), Gen3NodeAndEdgeTables.OWNER, "left");
      piece
          .otherwise()
          .forEach((name, value) -> filled.put(name, coalesce(Columns.named(name), value)));
    }
    return all.select(
        Arrays.stream(all.columns())
            .map(name -> filled.getOrDefault(name, Columns.named(name)).as(name))
            .toArray(Column[]::new));
  }
}
