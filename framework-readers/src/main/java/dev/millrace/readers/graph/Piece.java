package dev.millrace.readers.graph;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.lit;

import dev.millrace.support.yaml.Entry;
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
 * @param rows gives them, with {@link Tables#OWNER}, in at most one row for each document
 * @param otherwise for some of them, the value of a document that has no row
 */
record Piece(
    Entry at,
    List<String> names,
    Function<Tables, Dataset<Row>> rows,
    Map<String, Column> otherwise) {
  static Piece of(Entry at, List<Prop> props, Function<Tables, Dataset<Row>> rows) {
    return new Piece(
        at,
        props.stream().map(Prop::name).toList(),
        rows,
        props.stream()
            .filter(prop -> prop.fn().equals(Optional.of(Fn.COUNT)))
            .collect(Collectors.toMap(Prop::name, prop -> lit(0L), (first, second) -> first)));
  }

  /** The names of all; a problem is recorded for each that is there twice. */
  static Set<String> namesOf(List<Piece> pieces) {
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
  static Dataset<Row> assemble(List<Piece> pieces, Tables tables) {
    return addTo(pieces.get(0).rows().apply(tables), pieces.subList(1, pieces.size()), tables);
  }

  static Dataset<Row> addTo(Dataset<Row> documents, List<Piece> pieces, Tables tables) {
    Dataset<Row> all = documents;
    Map<String, Column> filled = new LinkedHashMap<>();
    for (Piece piece : pieces) {
      all = all.join(piece.rows().apply(tables), Tables.OWNER, "left");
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
