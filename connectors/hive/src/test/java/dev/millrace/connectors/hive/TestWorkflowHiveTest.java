package dev.millrace.connectors.hive;

import dev.millrace.testing.TestWorkflowContract;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TestWorkflowHiveTest extends TestWorkflowContract {
  @BeforeEach
  void nameTheMetastore() {
    project.write("local_app_mgr.conf", Hive.config());
  }

  @Override
  public String place() {
    return "format = hive, table = " + target;
  }

  @Override
  public List<String> realRows(String... columns) {
    return Hive.sql("select " + String.join(", ", columns) + " from " + target);
  }

  @Test
  void partitionsAreThoseOfTheTable() throws Exception {
    configure(ALL, "partitionBy = version, storedAs = orc");
    run("1,a,1", "2,b,2");
    configure(ALL, "mode = replacePartitions, latestOnly = true");
    run("3,c,2");

    assertBothHold("id, version", "1|1", "3|2");
  }

  @Test
  void replaceKeepsTheColumnsOfTheTable() throws Exception {
    String replace = "mode = replace, latestOnly = true";
    configure("select timestamp_ntz '2024-03-01' at from s", replace);
    refuse("Hive has no type for the timestamp_ntz", "1,a,1");
    configure("select id, name from s", replace);
    run("1,a,1");
    configure(ALL, replace);
    refuse("the column \"version\" is new", "2,b,1");
    configure("select id from s", replace);
    run("2,b,1");

    assertBothHold("id, name", "2|null");
  }
}
