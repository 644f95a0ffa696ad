package dev.millrace.readers.graph;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.regexp_replace;
import static org.apache.spark.sql.functions.when;

import dev.millrace.support.yaml.Entry;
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
final class Projects {
  /** The property "program-code" that nodes below a project have. */
  static final String ID = "project_id";

  /** The column with that of a document's own node, whether or not the mapping asks for it. */
  static final String OWN = "__project";

  static final String PATH = "auth_resource_path";
  static final String PROGRAM = "program_name";
  static final String CODE = "project_code";

  private Projects() {}

  /** What the document of a project always has, less the fields that its mapping gives. */
  static Optional<Piece> ofProject(Needs needs, Entry at, Set<String> taken) {
    needs.property(at, List.of("project"), "code");
    List<String> names =
        Stream.of(CODE, PROGRAM, ID).filter(name -> !taken.contains(name)).toList();
    return needs
        .path(at, "project", List.of("programs"), true)
        .map(
            links -> {
              Prop program = new Prop(at, PROGRAM, "name", Optional.empty(), Map.of());
              needs.property(at, List.of(links.get(0).parent()), program.source());
              return new Piece(
                  at,
                  names,
                  tables -> {
                    Dataset<Row> programs =
                        Fn.byOwner(
                            tables.up(links, List.of(List.of(program))),
                            List.of(new Prop(at, PROGRAM, PROGRAM, Optional.empty(), Map.of())));
                    return tables
                        .nodes("project")
                        .select(col(Tables.AT).as(Tables.OWNER), col("code").as(CODE))
                        .join(programs, Tables.OWNER, "left")
                        .withColumn(
                            ID, concat(functions.array_min(col(PROGRAM)), lit("-"), col(CODE)))
                        .select(Tables.OWNER, names.toArray(String[]::new));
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
