package dev.millrace.connectors.delta;

import dev.millrace.testing.Project;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A Delta table, as a reader other than Millrace sees it. */
public final class Deltas {
  private Deltas() {}

  /** The result of a statement in which "@" is the table. */
  public static List<String> sql(Path table, String statement) {
    return DeltaSparkSession.with(
        Project.spark(),
        Map.of(),
        statement,
        delta -> Project.text(delta.sql(statement.replace("@", "delta.`" + table + "`"))));
  }
}
