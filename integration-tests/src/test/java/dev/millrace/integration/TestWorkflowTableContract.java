package dev.millrace.integration;

import dev.millrace.testing.TestWorkflowContract;
import org.junit.jupiter.api.Test;

/** The testkit beside a real run, for an output that has the modes append, replace and upsert. */
abstract class TestWorkflowTableContract extends TestWorkflowContract {
  /** What an upsert leaves in a column that its rows lack, and that held "a". */
  abstract String nameAfterAnUpsertWithoutIt();

  @Test
  void appendKeepsEachRowAndTakesANewColumnOnlyIfAllowed() throws Exception {
    configure("select id from s", "");
    run("1,a,1");
    configure(ALL, "");
    refuse("is new. Set schemaChange = add", "1,b,2");
    configure(ALL, "schemaChange = add");
    run("1,b,2");
    configure("select name id from s", "");
    refuse("\"id\" is", "1,c,3");

    assertBothHold("id, name", "1|null", "1|b");
  }

  @Test
  void replaceLeavesTheRowsOfTheLastRun() throws Exception {
    configure("select * from s where id > 0", "mode = replace, latestOnly = true");
    run("1,a,1");
    run("2,b,1");
    assertBothHold("id, name", "2|b");

    run("0,c,1");
    assertBothHold("id, name");
  }

  @Test
  void upsertKeepsTheGreatestVersionOfEachKey() throws Exception {
    configure(ALL, "mode = upsert, key = id, latestBy = version");
    run("1,old,1", "1,new,2", "2,kept,5", "3,tied,1");
    refuse("none is the latest", "1,x,3", "1,y,3");
    refuse(" is null", ",x,3");
    run("1,newer,3", "2,late,4", "3,wins,1", "4,added,1");

    assertBothHold("id, name", "1|newer", "2|kept", "3|wins", "4|added");
  }

  @Test
  void upsertWithNoLatestByTakesTheLaterRun() throws Exception {
    configure(ALL, "mode = upsert, key = id");
    run("1,a,2", "2,b,2");
    configure("select id, version from s", "mode = upsert, key = id");
    run("1,x,1");

    assertBothHold("id, name, version", "1|" + nameAfterAnUpsertWithoutIt() + "|1", "2|b|2");
  }

  @Test
  void partitionThatIsReadAgainHasOnlyItsNewResults() throws Exception {
    configure(
        "select id, name, int(9 - count(*)) version from s group by id, name having count(*) < 3",
        "mode = upsert, key = [id, name], latestBy = version }\n"
            + "sources.s { incremental = partitions");
    runIn("id=1/", "1,lost,0", "1,lower,0");
    runIn("id=2/", "2,kept,0");
    runIn("id=1/", "1,lost,0", "1,lost,0", "1,lower,0");

    assertBothHold("id, name, version", "1|lower|7", "2|kept|8");
  }
}
