package dev.millrace.readers.graph;

import static java.util.Objects.requireNonNullElse;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.struct;

import dev.millrace.support.yaml.Entry;
import dev.millrace.support.yaml.Keys;
import dev.millrace.validation.Columns;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/** Reads the parts of a mapping that has one document for each node of its root. */
record Aggregator(Needs needs, boolean bypassesMultiplicity) {
  private static final Pattern STEP = Pattern.compile("\\s*(\\w+)\\s*(?:\\[([^\\]]*)])?\\s*");

  /** The first piece has the root's own fields. */
  List<Piece> read(Keys mapping, String root) {
    List<Prop> props = new ArrayList<>(Prop.plain(mapping));
    boolean project = root.equals("project");
    props.removeIf(prop -> project && prop.name().equals(Projects.ID));
    props.forEach(prop -> needs.property(prop.at(), List.of(root), prop.source()));
    List<Piece> others = new ArrayList<>();
    each(mapping, "parent_props", keys -> parent(keys, root).ifPresent(others::add));
    each(mapping, "flatten_props", keys -> flatten(keys, root).ifPresent(others::add));
    others.addAll(aggregated(mapping, root));
    each(mapping, "nested_props", keys -> nested(keys, root).ifPresent(others::add));
    Set<String> taken =
        Stream.concat(
                props.stream().map(Prop::name),
                others.stream().flatMap(piece -> piece.names().stream()))
            .collect(Collectors.toSet());
    props.add(
        new Prop(
            mapping.owner(),
            Projects.OWN,
            needs.offers(root, Projects.ID) ? Projects.ID : Tables.NOTHING,
            Optional.empty(),
            Map.of()));
    if (project) {
      Projects.ofProject(needs, mapping.owner(), taken).ifPresent(others::add);
    }
    others.add(0, own(mapping.owner(), root, props));
    return others;
  }

  static void each(Keys block, String key, Consumer<Keys> reader) {
    for (Entry entry : block.take(key).map(Entry::items).orElse(List.of())) {
      Keys keys = new Keys(entry);
      reader.accept(keys);
      keys.finish();
    }
  }

  private Piece own(Entry at, String label, List<Prop> props) {
    needs.offers(label, Prop.ID);
    return Piece.of(
        at,
        props,
        tables ->
            Tables.withValues(
                tables.nodes(label).withColumn(Tables.OWNER, col(Tables.AT)), Tables.OWNER, props));
  }

  private Optional<Piece> parent(Keys keys, String root) {
    boolean single = keys.take("relation").map(it -> it.text().equals("1-1")).orElse(false);
    return keys.require("path")
        .flatMap(
            path -> {
              List<MatchResult> steps = STEP.matcher(path.text()).results().toList();
              if (!STEP.matcher(path.text())
                      .replaceAll("")
                      .equals(".".repeat(Math.max(0, steps.size() - 1)))
                  || steps.isEmpty()) {
                path.refuse("expected steps such as cases[sex,site:name].projects[code]");
                return Optional.empty();
              }
              return needs
                  .path(path, root, steps.stream().map(step -> step.group(1)).toList(), true)
                  .map(
                      links -> {
                        List<List<Prop>> fields =
                            IntStream.range(0, links.size())
                                .mapToObj(
                                    i -> fields(path, links.get(i).parent(), steps.get(i).group(2)))
                                .toList();
                        List<Prop> all =
                            fields.stream()
                                .flatMap(List::stream)
                                .map(
                                    it ->
                                        new Prop(
                                            path,
                                            it.name(),
                                            it.name(),
                                            Optional.of(single ? Fn.MIN : Fn.SET),
                                            Map.of()))
                                .toList();
                        return Piece.of(
                            path, all, tables -> Fn.byOwner(tables.up(links, fields), all));
                      });
            });
  }

  private List<Prop> fields(Entry path, String label, @Nullable String list) {
    List<Prop> props =
        Arrays.stream(StringUtils.split(requireNonNullElse(list, ""), ','))
            .map(
                field ->
                    new Prop(
                        path,
                        StringUtils.substringBefore(field, ":").strip(),
                        field.substring(field.indexOf(':') + 1).strip(),
                        Optional.empty(),
                        Map.of()))
            .toList();
    props.forEach(prop -> needs.property(path, List.of(label), prop.source()));
    return props;
  }

  private Optional<Piece> flatten(Keys keys, String root) {
    List<Prop> props = Prop.plain(keys);
    Optional<Entry> sorted = keys.take("sorted_by");
    return keys.require("path")
        .flatMap(path -> needs.down(path, root))
        .map(
            links -> {
              String label = Tables.end(links);
              String by =
                  sorted
                      .map(it -> StringUtils.substringBefore(it.text(), ",").strip())
                      .orElse(Prop.ID);
              String direction =
                  sorted
                      .map(
                          it ->
                              StringUtils.substringAfter(it.text(), ",")
                                  .strip()
                                  .toLowerCase(Locale.ROOT))
                      .orElse("");
              props.forEach(prop -> needs.property(prop.at(), List.of(label), prop.source()));
              needs.property(sorted.orElse(keys.owner()), List.of(label), by);
              if (!direction.matches("|asc|desc")) {
                sorted.orElseThrow().refuse("expected a property, and then asc or desc");
              }
              if (sorted.isEmpty()
                  && !bypassesMultiplicity
                  && !links.stream().allMatch(Link::hasOneChild)) {
                keys.owner()
                    .refuse(
                        "a %s may have several %s nodes. Choose among them with sorted_by"
                            .formatted(root, label));
              }
              Column order =
                  direction.equals("desc")
                      ? Columns.named(by).desc_nulls_last()
                      : Columns.named(by).asc_nulls_last();
              Column rank =
                  functions
                      .row_number()
                      .over(Window.partitionBy(col(Tables.OWNER)).orderBy(order, col(Tables.AT)));
              return Piece.of(
                  keys.owner(),
                  props,
                  tables ->
                      Tables.withValues(
                          tables
                              .down(links)
                              .join(tables.nodes(label), Tables.AT)
                              .withColumn("__rank", rank)
                              .where("__rank = 1"),
                          Tables.OWNER,
                          props));
            });
  }

  /** Those of one path share one walk. */
  private List<Piece> aggregated(Keys mapping, String root) {
    Map<List<Link>, List<Prop>> byPath = new LinkedHashMap<>();
    each(
        mapping,
        "aggregated_props",
        keys -> {
          boolean counts =
              new Keys(keys.owner()).require("fn").map(Entry::text).orElse("count").equals("count");
          Prop prop = Prop.read(keys, Optional.of(Tables.AT).filter(it -> counts));
          keys.require("path")
              .flatMap(path -> needs.down(path, root))
              .ifPresent(
                  links -> {
                    if (!prop.source().equals(Tables.AT)) {
                      needs.property(prop.at(), List.of(Tables.end(links)), prop.source());
                    }
                    byPath.computeIfAbsent(links, it -> new ArrayList<>()).add(prop);
                  });
        });
    return byPath.entrySet().stream()
        .map(
            it ->
                Piece.of(
                    it.getValue().get(0).at(),
                    it.getValue(),
                    tables ->
                        Fn.byOwner(
                            it.getValue().stream().allMatch(prop -> prop.source().equals(Tables.AT))
                                ? tables.down(it.getKey())
                                : tables
                                    .down(it.getKey())
                                    .join(tables.nodes(Tables.end(it.getKey())), Tables.AT, "left"),
                            it.getValue())))
        .toList();
  }

  private Optional<Piece> nested(Keys keys, String parent) {
    Optional<Entry> path = keys.require("path");
    String name =
        keys.take("name").or(() -> path).map(it -> it.text().replace('.', '_')).orElse("");
    List<Prop> props = new ArrayList<>(Prop.plain(keys));
    Optional<List<Link>> walk = path.flatMap(it -> needs.down(it, parent));
    if (walk.isEmpty()) {
      keys.takeAll("");
      return Optional.empty();
    }
    String label = Tables.end(walk.get());
    props.forEach(prop -> needs.property(prop.at(), List.of(label), prop.source()));
    props.add(new Prop(keys.owner(), "_" + label + "_id", Prop.ID, Optional.empty(), Map.of()));
    List<Piece> pieces = new ArrayList<>(List.of(own(keys.owner(), label, props)));
    each(keys, "nested_props", inner -> nested(inner, label).ifPresent(pieces::add));
    Set<String> fields = Piece.namesOf(pieces);
    Filter filter = Filter.of(keys, fields);
    Column item =
        struct(
            pieces.stream()
                .flatMap(piece -> piece.names().stream())
                .map(Columns::named)
                .toArray(Column[]::new));
    return Optional.of(
        new Piece(
            keys.owner(),
            List.of(name),
            tables ->
                tables
                    .down(walk.get())
                    .distinct()
                    .join(
                        filter
                            .apply(Piece.assemble(pieces, tables))
                            .select(col(Tables.OWNER).as(Tables.AT), item.as("item")),
                        Tables.AT)
                    .groupBy(Tables.OWNER)
                    .agg(functions.sort_array(functions.collect_list("item")).as(name)),
            Map.of()));
  }
}
