package dev.millrace.readers.graph;

import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.col;

import dev.millrace.support.Names;
import dev.millrace.support.yaml.Entry;
import dev.millrace.support.yaml.Keys;
import dev.millrace.validation.Columns;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;

/**
 * One entry of a mapping file.
 *
 * @param index the name of its search index
 * @param own all that does not come from other documents
 */
record Mapping(String index, String type, List<Piece> own, List<Piece> joined, Filter filter) {
  private static final String OTHER = "__other";

  private record Draft(
      Keys keys, String index, String type, List<Piece> pieces, Set<String> fields) {}

  /** Checks a file's mappings. Its problems go to the entry's remarks. */
  static List<Mapping> readAll(Entry file, Needs needs) {
    Keys top = new Keys(file);
    boolean bypass =
        top.take("settings")
            .map(Keys::new)
            .flatMap(it -> it.take("bypass_multiplicity_check"))
            .map(Entry::isTrue)
            .orElse(false);
    Map<String, Draft> drafts = new LinkedHashMap<>();
    for (Entry entry : top.require("mappings").map(Entry::items).orElse(List.of())) {
      draft(new Keys(entry), needs, bypass)
          .ifPresent(
              draft -> {
                if (drafts.values().stream().anyMatch(it -> it.index().equals(draft.index()))
                    || drafts.putIfAbsent(draft.type(), draft) != null) {
                  entry.refuse("an earlier mapping has the same name or doc_type. Rename one");
                }
              });
    }
    top.finish();
    return drafts.values().stream().map(draft -> finish(draft, drafts)).toList();
  }

  /** The documents, each with its id first. */
  Dataset<Row> documents(Tables tables) {
    Dataset<Row> all =
        Piece.addTo(
            joined.isEmpty() && !tables.has(type)
                ? Piece.assemble(own, tables)
                : firstPass(type, own, tables),
            joined,
            tables);
    Dataset<Row> named = all.withColumn(Projects.PATH, Projects.path(all)).drop(Projects.OWN);
    return filter.apply(named.withColumnRenamed(Tables.OWNER, idOf(type)));
  }

  private static Dataset<Row> firstPass(String type, List<Piece> pieces, Tables tables) {
    return tables.once(type, () -> tables.keep(Piece.assemble(pieces, tables)));
  }

  private static String idOf(String type) {
    return "_" + type + "_id";
  }

  private static Optional<Draft> draft(Keys keys, Needs needs, boolean bypassAll) {
    String index = keys.require("name").map(Entry::text).orElse("");
    String type = keys.require("doc_type").map(Entry::text).orElse("");
    boolean bypass =
        keys.take("settings")
            .map(Keys::new)
            .flatMap(it -> it.take("bypass_multiplicity_check"))
            .map(Entry::isTrue)
            .orElse(bypassAll);
    keys.take("special_props")
        .ifPresent(
            it ->
                it.refuse(
                    "it is not supported, and Gen3 itself ignores it. Remove it, or compute it in a"
                        + " transaction"));
    Optional<Entry> kind = keys.require("type");
    kind.filter(it -> !it.text().matches("aggregator|collector"))
        .ifPresent(it -> it.refuse("expected aggregator or collector"));
    List<Piece> pieces;
    if (kind.filter(it -> it.text().equals("collector")).isPresent()) {
      keys.take("root");
      pieces = new Collector(needs).read(keys);
    } else {
      pieces =
          keys.require("root")
              .flatMap(root -> needs.label(root, root.text()))
              .map(root -> new Aggregator(needs, bypass).read(keys, root))
              .orElse(List.of());
    }
    if (pieces.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new Draft(keys, index, type, pieces, Piece.namesOf(withAdded(keys.owner(), type, pieces))));
  }

  /** With a piece that only names what every document has. */
  private static List<Piece> withAdded(Entry at, String type, List<Piece> pieces) {
    return Stream.concat(
            Stream.of(
                new Piece(at, List.of(idOf(type), Projects.PATH), pieces.get(0).rows(), Map.of())),
            pieces.stream())
        .toList();
  }

  private static Mapping finish(Draft draft, Map<String, Draft> all) {
    List<Piece> joined = new ArrayList<>();
    for (String key : List.of("joining_props", "joining")) {
      Aggregator.each(draft.keys(), key, keys -> joining(keys, draft, all).ifPresent(joined::add));
    }
    List<Piece> pieces =
        withAdded(
            draft.keys().owner(),
            draft.type(),
            Stream.concat(draft.pieces().stream(), joined.stream()).toList());
    Filter filter = Filter.of(draft.keys(), Piece.namesOf(pieces));
    draft.keys().finish();
    return new Mapping(draft.index(), draft.type(), draft.pieces(), joined, filter);
  }

  private static Optional<Piece> joining(Keys keys, Draft draft, Map<String, Draft> all) {
    List<Prop> props = Prop.all(keys);
    Optional<Entry> on = keys.require("join_on");
    return keys.require("index")
        .flatMap(
            index -> {
              Draft other = all.get(index.text());
              if (other == null || on.isEmpty()) {
                index.refuse(
                    "it needs join_on, and a sound mapping whose doc_type is \"%s\". %s"
                        .formatted(index.text(), Names.suggest(index.text(), all.keySet())));
                return Optional.empty();
              }
              List<String> fields =
                  Arrays.stream(on.get().text().split(",", -1)).map(String::strip).toList();
              fields.forEach(
                  field ->
                      Stream.of(draft, other).forEach(side -> requireField(on.get(), side, field)));
              props.forEach(prop -> requireField(prop.at(), other, prop.source()));
              return Optional.of(
                  Piece.of(
                      keys.owner(),
                      props,
                      tables -> {
                        Dataset<Row> theirs =
                            withId(other, tables).withColumnRenamed(Tables.OWNER, OTHER);
                        Dataset<Row> pairs =
                            byKeys(withId(draft, tables), Tables.OWNER, fields)
                                .join(byKeys(theirs, OTHER, fields), "key")
                                .select(Tables.OWNER, OTHER)
                                .distinct();
                        return Fn.byOwner(pairs.join(theirs, OTHER), props);
                      }));
            });
  }

  private static void requireField(Entry at, Draft mapping, String field) {
    if (!mapping.fields().contains(field) || field.equals(Projects.PATH)) {
      at.refuse(
          "%s has no field \"%s\" of its own. %s"
              .formatted(mapping.type(), field, Names.suggest(field, mapping.fields())));
    }
  }

  private static Dataset<Row> withId(Draft mapping, Tables tables) {
    return firstPass(mapping.type(), mapping.pieces(), tables)
        .withColumn(idOf(mapping.type()), col(Tables.OWNER));
  }

  /**
   * A row for each key of each document. A field that is a list has a key for each of its items.
   */
  private static Dataset<Row> byKeys(Dataset<Row> documents, String id, List<String> fields) {
    Dataset<Row> rows = documents;
    for (String field : fields) {
      boolean many =
          Columns.find(rows.schema(), field).orElseThrow().dataType() instanceof ArrayType;
      rows =
          (many ? rows.withColumn(field, functions.explode(Columns.named(field))) : rows)
              .where(Columns.named(field).isNotNull());
    }
    return rows.select(
        col(id),
        array(
                fields.stream()
                    .map(field -> Columns.named(field).cast(DataTypes.StringType))
                    .toArray(Column[]::new))
            .as("key"));
  }
}
