package dev.millrace.tasks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.HpccStandIns;
import dev.millrace.testing.WithTasks;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Against stand-ins for the two tools, which record how they are called. */
class HpccTest extends WithTasks {

  @Test
  void eclplusGetsItsOwnArgumentsAndThePasswordInItsFile() {
    HpccStandIns.standIn(project, "eclplus", "echo n; echo 1");

    tasks(
            """
            { task = ecl, program = @/bin/eclplus, cluster = thor, format = CSVH, server = "esp:8010", user = me, password = open-sesame
              options { jobname = "a b", timeout = 30 }, script = "OUTPUT('<{{v}}>' + {{v}} + {{n}}); // {{v}}", output = @/result.csv }\
            """,
            "v=it's\\\n",
            "n=4")
        .succeeded();

    assertThat(read("seen/eclplus").lines())
        .containsExactly(
            "action=query",
            "cluster=thor",
            "format=csvh",
            "server=esp:8010",
            "user=me",
            "jobname=a b",
            "timeout=30",
            "@query.ecl");
    assertThat(read("seen/eclplus.ini")).isEqualTo("password=open-sesame\n");
    assertThat(read("seen/query.ecl"))
        .isEqualTo("OUTPUT('<it\\'s\\\\\\n>' +  'it\\'s\\\\\\n'  +  4 ); // ");
    assertThat(read("result.csv")).isEqualTo("n\n1\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "echo 'No such file' >&2",
        "echo 'Submitted WUID D1'; echo 'Failed: no space'",
        "echo 'Exception(s):'",
        "exit 2"
      })
  void sprayThatPrintsAnErrorFailsWhateverItsExitCode(String then) {
    HpccStandIns.standIn(project, "dfuplus", then);

    assertThat(tasks(spray("csv", "")).failedWith(1)).contains("Check server, source and target");
  }

  @Test
  void sprayGivesItsWorkunitAndNeedsWhatItsFormatNeeds() {
    HpccStandIns.standIn(
        project,
        "dfuplus",
        "echo 'Variable spraying from /drop/errors.csv to failed::orders'; echo 'Submitted WUID"
            + " D20240131-1'; echo 'D20240131-1 Finished'");

    assertThat(tasks(spray("xml", "")).failedWith(2)).contains("options.rowtag");
    tasks(
            spray(
                    "csv",
                    "var = id, user = me, options { separator = \";\", overwrite = true, encrypt ="
                        + " hidden }")
                + shell("echo {{id}} > said", ""))
        .succeeded();

    assertThat(read("seen/dfuplus").lines())
        .containsExactly(
            "action=spray",
            "format=csv",
            "srcfile=/drop/a.csv",
            "dstcluster=mythor",
            "dstname=a::b",
            "username=me",
            "overwrite=1",
            "separator=;");
    assertThat(read("seen/dfuplus.ini")).isEqualTo("encrypt=hidden\n");
    assertThat(read("said")).isEqualTo("D20240131-1\n");
  }

  private static String spray(String format, String more) {
    return "{ task = spray, program = @/bin/dfuplus, format = %s, source = \"/drop/a.csv\", target = \"a::b\", cluster = mythor, %s }\n"
        .formatted(format, more);
  }
}
