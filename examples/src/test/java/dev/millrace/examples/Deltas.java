package dev.millrace.examples;

import dev.millrace.support.tables.DeltaLake;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A Delta table, as a reader other than Millrace sees it. */
final class Deltas {
  private Deltas() {}

  /** The result of a statement in which "@" is the table. */
  static List<String> sql(Path table, String statement) {
    return DeltaLake.with(
        Project.spark(),
        Map.of(),
        statement,
        delta -> Project.text(delta.sql(statement.replace("@", "delta.`" + table + "`"))));
  }
}
