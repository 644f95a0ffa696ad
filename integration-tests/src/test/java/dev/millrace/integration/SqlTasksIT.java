package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.ChildProcess;
import dev.millrace.testing.DatabaseServer;
import dev.millrace.testing.Project;
import dev.millrace.testing.WithTasks;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlTasksIT extends WithTasks {
  @RegisterExtension static final DatabaseServer POSTGRES = DatabaseServer.postgres();
  @RegisterExtension static final DatabaseServer MARIA = DatabaseServer.mariaDb();

  @ParameterizedTest
  @ValueSource(strings = {"postgres", "mariadb", "h2"})
  void scriptRunsAsOneTransactionAndItsValuesStayValues(String database) {
    String url =
        Map.of(
                "postgres",
                POSTGRES.url(),
                "mariadb",
                MARIA.url(),
                "h2",
                "jdbc:h2:mem:tasks;DB_CLOSE_DELAY=-1;DATABASE_TO_LOWER=TRUE")
            .get(database);
    String task =
        "{ task = sql, url = \""
            + url
            + "\", user = mill, password = "
            + DatabaseServer.PASSWORD
            + ", %s }\n";
    project.write(
        "fill.sql",
        "\uFEFF-- it's; a comment\r\n"
            + "insert into notes values (1, {{v}}), ({{n}}, '=<{{v}}>;');\r\n"
            + "insert into notes values (3, ''), (4, null); /* end; */");
    tasks(task.formatted("script = \"create table notes (id int primary key, note varchar(200))\""))
        .succeeded();

    assertThat(tasks(task.formatted("file = @/fill.sql"), "v=x", "n=3").failedWith(1))
        .contains("statement 2 of 2")
        .doesNotContain(DatabaseServer.PASSWORD);
    tasks(
            task.formatted("file = @/fill.sql")
                + task.formatted("script = \"select count(*) from notes\", var = count")
                + task.formatted(
                    "script = \"select * from notes order by id\", var = rows, resultAsJson = true")
                + task.formatted(
                    "script = \"select * from notes where id > 1 order by id\", output ="
                        + " @/notes.csv")
                + shell("printf %s {{count}}:{{rows.0.note}}:{{rows.1.id}}", "output = @/said"),
            "v=" + ODD,
            "n=2")
        .succeeded();

    assertThat(read("said")).isEqualTo("4:" + ODD + ":2");
    assertThat(read("notes.csv"))
        .isEqualTo("id,note\r\n2,\"'=<" + ODD.replace("\"", "\"\"") + ">;\"\r\n3,\"\"\r\n4,\r\n");
    assertThat(tasks(task.formatted("script = \"select * from notes\", var = x")).failedWith(1))
        .contains("more than one value");
    tasks(
            task.formatted("script = \"select max(id) from notes where id < 0\", var = last")
                + shell("printf %s {{last:-0}}", "output = @/said"))
        .succeeded();
    assertThat(read("said")).isEqualTo("0");
  }

  @Test
  void timeoutCancelsTheStatementAndAFunctionsBodyIsOneStatement() {
    String task =
        "{ task = sql, url = \""
            + POSTGRES.url()
            + "\", user = mill, password = "
            + DatabaseServer.PASSWORD
            + ", script = \"%s\", %s }\n";

    assertThat(tasks(task.formatted("select pg_sleep(600)", "timeout = 1s")).failedWith(1))
        .contains("timeout");
    assertThat(tasks(task.formatted("do $$ begin perform {{v}}; end $$", ""), "v=1").failedWith(1))
        .contains("dollar quotes");
    tasks(
            task.formatted(
                    "do $$ begin perform 1; perform 2; end $$; select count(*) || E'\\\\'{{v}}'"
                        + " from pg_stat_activity where wait_event = 'PgSleep'",
                    "var = n")
                + shell("printf %s {{n}}", "output = @/said"),
            "v=" + ODD)
        .succeeded();

    assertThat(read("said")).isEqualTo("0'" + ODD);
  }

  @Test
  void realClientsLoadAndQueryWithNoPasswordOnTheirCommandLines() {
    project
        .write("people.csv", "id;name\n1;Zoë\n")
        .write(
            "spy", "#!/bin/sh\necho \"$@\" >> '" + project.folder + "/lines'; exec mysql \"$@\"\n");
    assertThat(project.folder.resolve("spy").toFile().setExecutable(true)).isTrue();
    String login =
        "host = 127.0.0.1, port = %s, user = mill, password = %s, database = mill, options.no_defaults = true"
            .formatted(URI.create(MARIA.url().substring(5)).getPort(), DatabaseServer.PASSWORD);

    tasks(
            """
            { task = mysql, program = @/spy, %1$s, script = "create table people (id int, name text) charset utf8mb4; insert into people values (2, '<{{v}}>')" }
            { task = mysqlimport, %1$s, file = @/people.csv, options { fields_terminated_by = ";", ignore_lines = 1, compress = false } }
            { task = mysql, %1$s, script = "select name from people order by id", options { raw = true, batch = false, skip_column_names = true }, output = @/names }\
            """
                .formatted(login),
            "v=" + ODD)
        .succeeded();

    assertThat(read("names")).isEqualTo("Zoë\n<" + ODD + ">\n");
    assertThat(read("lines"))
        .startsWith("--no-defaults")
        .doesNotContain(DatabaseServer.PASSWORD, "create");
    assertThat(
            tasks("{ task = mysql, %s, script = \"select nothing\" }".formatted(login))
                .failedWith(1))
        .contains("Unknown column");
    assertThat(tasks("{ task = mysql, script = x, options.password = y }").failedWith(2))
        .contains("cannot be one of options");
  }

  @Test
  void promptAsksOnATerminalAndTasksAloneStartNoSpark() {
    project.workflow(
        "before = [{ task = prompt, var = name, message = \"Name please:\" }\n"
            + shell("echo {{name}} > said", "")
            + "]");

    String output =
        new ChildProcess(
                project,
                Map.of("MILLRACE_LOG_LEVEL", "INFO"),
                List.of(
                    "bash",
                    "-c",
                    "(until grep -q please typescript; do sleep 0.1; done 2>/dev/null; echo Ada;"
                        + " until [ -f said ]; do sleep 0.1; done) | script -qfec '"
                        + Project.ROOT
                        + "/bin/millrace --config . --workflow w' typescript"))
            .exitsWith(0);

    assertThat(output).contains("Name please:");
    assertThat(read("said")).isEqualTo("Ada\n");
    assertThat(project.lines("logs")).noneMatch(line -> line.contains("SparkContext"));
  }
}
