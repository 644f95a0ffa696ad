package dev.millrace.connectors.gen3;

import static java.util.Objects.requireNonNullElse;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.struct;

import dev.millrace.readers.yaml.StrictYamlBlockReader;
import dev.millrace.readers.yaml.YamlKeyValueWithLine;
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
record Gen3RootNodeDocumentBuilder(Gen3TablesUsedByMappings needs, boolean bypassesMultiplicity) {
  private static final Pattern STEP = Pattern.compile("\\s*(\\w+)\\s*(?:\\[([^\\]]*)])?\\s*");

  /** The first piece has the root's own fields. */
  List<Gen3DocumentFieldValues> read(StrictYamlBlockReader mapping, String root) {
    List<Gen3DocumentFieldMapping> props = new ArrayList<>(Gen3DocumentFieldMapping.plain(mapping));
    boolean project = root.equals("project");
    props.removeIf(prop -> project && prop.name().equals(Gen3ProjectFields.ID));
    props.forEach(prop -> needs.property(prop.at(), List.of(root), prop.source()));
    List<Gen3DocumentFieldValues> others = new ArrayList<>();
    each(mapping, "parent_props", keys -> parent(keys, root).ifPresent(others::add));
    each(mapping, "flatten_props", keys -> flatten(keys, root).ifPresent(others::add));
    others.addAll(aggregated(mapping, root));
    each(mapping, "nested_props", keys -> nested(keys, root).ifPresent(others::add));
    Set<String> taken =
        Stream.concat(
                props.stream().map(Gen3DocumentFieldMapping::name),
                others.stream().flatMap(piece -> piece.names().stream()))
            .collect(Collectors.toSet());
    props.add(
        new Gen3DocumentFieldMapping(
            mapping.owner(),
            Gen3ProjectFields.OWN,
            needs.offers(root, Gen3ProjectFields.ID)
                ? Gen3ProjectFields.ID
                : Gen3NodeAndEdgeTables.NOTHING,
            Optional.empty(),
            Map.of()));
    if (project) {
      Gen3ProjectFields.ofProject(needs, mapping.owner(), taken).ifPresent(others::add);
    }
    others.add(0, own(mapping.owner(), root, props));
    return others;
  }

  static void each(
      StrictYamlBlockReader block, String key, Consumer<StrictYamlBlockReader> reader) {
    for (YamlKeyValueWithLine entry :
        block.take(key).map(YamlKeyValueWithLine::items).orElse(List.of())) {
      StrictYamlBlockReader keys = new StrictYamlBlockReader(entry);
      reader.accept(keys);
      keys.finish();
    }
  }

  private Gen3DocumentFieldValues own(
      YamlKeyValueWithLine at, String label, List<Gen3DocumentFieldMapping> props) {
    needs.offers(label, Gen3DocumentFieldMapping.ID);
    return Gen3DocumentFieldValues.of(
        at,
        props,
        tables ->
            Gen3NodeAndEdgeTables.withValues(
                tables
                    .nodes(label)
                    .withColumn(Gen3NodeAndEdgeTables.OWNER, col(Gen3NodeAndEdgeTables.AT)),
                Gen3NodeAndEdgeTables.OWNER,
                props));
  }

  private Optional<Gen3DocumentFieldValues> parent(StrictYamlBlockReader keys, String root) {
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
                        List<List<Gen3DocumentFieldMapping>> fields =
                            IntStream.range(0, links.size())
                                .mapToObj(
                                    i -> fields(path, links.get(i).parent(), steps.get(i).group(2)))
                                .toList();
                        List<Gen3DocumentFieldMapping> all =
                            fields.stream()
                                .flatMap(List::stream)
                                .map(
                                    it ->
                                        new Gen3DocumentFieldMapping(
                                            path,
                                            it.name(),
                                            it.name(),
                                            Optional.of(
                                                single
                                                    ? Gen3NodePropertyAggregation.MIN
                                                    : Gen3NodePropertyAggregation.SET),
                                            Map.of()))
                                .toList();
                        return Gen3DocumentFieldValues.of(
                            path,
                            all,
                            tables ->
                                Gen3NodePropertyAggregation.byOwner(tables.up(links, fields), all));
                      });
            });
  }

  private List<Gen3DocumentFieldMapping> fields(
      YamlKeyValueWithLine path, String label, @Nullable String list) {
    List<Gen3DocumentFieldMapping> props =
        Arrays.stream(StringUtils.split(requireNonNullElse(list, ""), ','))
            .map(
                field ->
                    new Gen3DocumentFieldMapping(
                        path,
                        StringUtils.substringBefore(field, ":").strip(),
                        field.substring(field.indexOf(':') + 1).strip(),
                        Optional.empty(),
                        Map.of()))
            .toList();
    props.forEach(prop -> needs.property(path, List.of(label), prop.source()));
    return props;
  }

  private Optional<Gen3DocumentFieldValues> flatten(StrictYamlBlockReader keys, String root) {
    List<Gen3DocumentFieldMapping> props = Gen3DocumentFieldMapping.plain(keys);
    Optional<YamlKeyValueWithLine> sorted = keys.take("sorted_by");
    return keys.require("path")
        .flatMap(path -> needs.down(path, root))
        .map(
            links -> {
              String label = Gen3NodeAndEdgeTables.end(links);
              String by =
                  sorted
                      .map(it -> StringUtils.substringBefore(it.text(), ",").strip())
                      .orElse(Gen3DocumentFieldMapping.ID);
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
                  && !links.stream().allMatch(GraphEdgeType::hasOneChild)) {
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
                      .over(
                          Window.partitionBy(col(Gen3NodeAndEdgeTables.OWNER))
                              .orderBy(order, col(Gen3NodeAndEdgeTables.AT)));
              return Gen3DocumentFieldValues.of(
                  keys.owner(),
                  props,
                  tables ->
                      Gen3NodeAndEdgeTables.withValues(
                          tables
                              .down(links)
                              .join(tables.nodes(label), Gen3NodeAndEdgeTables.AT)
                              .withColumn("__rank", rank)
                              .where("__rank = 1"),
                          Gen3NodeAndEdgeTables.OWNER,
                          props));
            });
  }

  /** Those of one path share one walk. */
  private List<Gen3DocumentFieldValues> aggregated(StrictYamlBlockReader mapping, String root) {
    Map<List<GraphEdgeType>, List<Gen3DocumentFieldMapping>> byPath = new LinkedHashMap<>();
    each(
        mapping,
        "aggregated_props",
        keys -> {
          boolean counts =
              new StrictYamlBlockReader(keys.owner())
                  .require("fn")
                  .map(YamlKeyValueWithLine::text)
                  .orElse("count")
                  .equals("count");
          Gen3DocumentFieldMapping prop =
              Gen3DocumentFieldMapping.read(
                  keys, Optional.of(Gen3NodeAndEdgeTables.AT).filter(it -> counts));
          keys.require("path")
              .flatMap(path -> needs.down(path, root))
              .ifPresent(
                  links -> {
                    if (!prop.source().equals(Gen3NodeAndEdgeTables.AT)) {
                      needs.property(
                          prop.at(), List.of(Gen3NodeAndEdgeTables.end(links)), prop.source());
                    }
                    byPath.computeIfAbsent(links, it -> new ArrayList<>()).add(prop);
                  });
        });
    return byPath.entrySet().stream()
        .map(
            it ->
                Gen3DocumentFieldValues.of(
                    it.getValue().get(0).at(),
                    it.getValue(),
                    tables ->
                        Gen3NodePropertyAggregation.byOwner(
                            it.getValue().stream()
                                    .allMatch(
                                        prop -> prop.source().equals(Gen3NodeAndEdgeTables.AT))
                                ? tables.down(it.getKey())
                                : tables
                                    .down(it.getKey())
                                    .join(
                                        tables.nodes(Gen3NodeAndEdgeTables.end(it.getKey())),
                                        Gen3NodeAndEdgeTables.AT,
                                        "left"),
                            it.getValue())))
        .toList();
  }

  private Optional<Gen3DocumentFieldValues> nested(StrictYamlBlockReader keys, String parent) {
    Optional<YamlKeyValueWithLine> path = keys.require("path");
    String name =
        keys.take("name").or(() -> path).map(it -> it.text().replace('.', '_')).orElse("");
    List<Gen3DocumentFieldMapping> props = new ArrayList<>(Gen3DocumentFieldMapping.plain(keys));
    Optional<List<GraphEdgeType>> walk = path.flatMap(it -> needs.down(it, parent));
    if (walk.isEmpty()) {
      keys.takeAll("");
      return Optional.empty();
    }
    String label = Gen3NodeAndEdgeTables.end(walk.get());
    props.forEach(prop -> needs.property(prop.at(), List.of(label), prop.source()));
    props.add(
        new Gen3DocumentFieldMapping(
            keys.owner(),
            "_" + label + "_id",
            Gen3DocumentFieldMapping.ID,
            Optional.empty(),
            Map.of()));
    List<Gen3DocumentFieldValues> pieces =
        new ArrayList<>(List.of(own(keys.owner(), label, props)));
    each(keys, "nested_props", inner -> nested(inner, label).ifPresent(pieces::add));
    Set<String> fields = Gen3DocumentFieldValues.namesOf(pieces);
    Gen3DocumentFilter filter = Gen3DocumentFilter.of(keys, fields);
    Column item =
        struct(
            pieces.stream()
                .flatMap(piece -> piece.names().stream())
                .map(Columns::named)
                .toArray(Column[]::new));
    return Optional.of(
        new Gen3DocumentFieldValues(
            keys.owner(),
            List.of(name),
            tables ->
                tables
                    .down(walk.get())
                    .distinct()
                    .join(
                        filter
                            .apply(Gen3DocumentFieldValues.assemble(pieces, tables))
                            .select(
                                col(Gen3NodeAndEdgeTables.OWNER).as(Gen3NodeAndEdgeTables.AT),
                                item.as("item")),
                        Gen3NodeAndEdgeTables.AT)
                    .groupBy(Gen3NodeAndEdgeTables.OWNER)
                    .agg(functions.sort_array(functions.collect_list("item")).as(name)),
            Map.of()));
  }
}
