package dev.millrace.integration;

import dev.millrace.connectors.delta.Deltas;
import java.util.List;
import org.junit.jupiter.api.Test;

class TestWorkflowDeltaIT extends TestWorkflowTableContract {
  @Override
  public String place() {
    return "format = delta, path = @/delta";
  }

  @Override
  public List<String> realRows(String... columns) {
    return Deltas.sql(
        project.folder.resolve("delta"), "select " + String.join(", ", columns) + " from @");
  }

  @Override
  public String nameAfterAnUpsertWithoutIt() {
    return "a";
  }

  @Test
  void replacePartitionsLeavesTheOtherPartitions() throws Exception {
    configure(ALL, "mode = replacePartitions, latestOnly = true, partitionBy = version");
    run("1,a,1", "2,b,2");
    run("3,c,2");

    assertBothHold("id, version", "1|1", "3|2");
  }
}
