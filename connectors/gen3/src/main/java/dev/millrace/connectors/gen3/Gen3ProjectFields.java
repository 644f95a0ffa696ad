package dev.millrace.connectors.gen3;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.regexp_replace;
import static org.apache.spark.sql.functions.when;

import dev.millrace.readers.yaml.YamlKeyValueWithLine;
import dev.millrace.validation.Columns;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StringType;

/** The fields that say which project a document belongs to. */
final class Gen3ProjectFields {
  /** The property "program-code" that nodes below a project have. */
  static final String ID = "project_id";

  /** The column with that of a document's own node, whether or not the mapping asks for it. */
  static final String OWN = "__project";

  static final String PATH = "auth_resource_path";
  static final String PROGRAM = "program_name";
  static final String CODE = "project_code";

  private Gen3ProjectFields() {}

  /** What the document of a project always has, less the fields that its mapping gives. */
  static Optional<Gen3DocumentFieldValues> ofProject(
      Gen3TablesUsedByMappings needs, YamlKeyValueWithLine at, Set<String> taken) {
    needs.property(at, List.of("project"), "code");
    List<String> names =
        Stream.of(CODE, PROGRAM, ID).filter(name -> !taken.contains(name)).toList();
    return needs
        .path(at, "project", List.of("programs"), true)
        .map(
            links -> {
              Gen3DocumentFieldMapping program =
                  new Gen3DocumentFieldMapping(at, PROGRAM, "name", Optional.empty(), Map.of());
              needs.property(at, List.of(links.get(0).parent()), program.source());
              return new Gen3DocumentFieldValues(
                  at,
                  names,
                  tables -> {
                    Dataset<Row> programs =
                        Gen3NodePropertyAggregation.byOwner(
                            tables.up(links, List.of(List.of(program))),
                            List.of(
                                new Gen3DocumentFieldMapping(
                                    at, PROGRAM, PROGRAM, Optional.empty(), Map.of())));
                    return tables
                        .nodes("project")
                        .select(
                            col(Gen3NodeAndEdgeTables.AT).as(Gen3NodeAndEdgeTables.OWNER),
                            col("code").as(CODE))
                        .join(programs, Gen3NodeAndEdgeTables.OWNER, "left")
                        .withColumn(
                            ID, concat(functions.array_min(col(PROGRAM)), lit("-"), col(CODE)))
                        .select(Gen3NodeAndEdgeTables.OWNER, names.toArray(String[]::new));
                  },
                  Map.of());
            });
  }

  /** The project's id is divided at its first hyphen. */
  static Column path(Dataset<Row> documents) {
    boolean hasId =
        Columns.find(documents.schema(), ID)
            .filter(field -> field.dataType() instanceof StringType)
            .isPresent();
    Column id = hasId ? coalesce(col(OWN), col(ID)) : col(OWN);
    return when(
        id.contains("-"), regexp_replace(id, "(?s)^([^-]*)-(.*)$", "/programs/$1/projects/$2"));
  }
}
