package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.testing.ChildProcess;
import dev.millrace.testing.DatabaseServer;
import dev.millrace.testing.InDatabase;
import dev.millrace.testing.Project;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A JDBC output in a database that logical replication publishes. Each test has its own. */
class PostgresPublicationIT extends InDatabase {
  @RegisterExtension static final DatabaseServer SERVER = DatabaseServer.postgres();

  @Override
  public String url() {
    return SERVER.url().replaceFirst("postgres$", table);
  }

  @BeforeEach
  void createPublisherAndSubscriber() throws SQLException {
    query(SERVER.url(), "create database @");
    query(SERVER.url(), "create database @_subscriber");
    project.write("password", DatabaseServer.PASSWORD).write("in/a.csv", "id,name\n1,a");
  }

  /** A server has only a few workers for subscriptions. */
  @AfterEach
  void unsubscribe() throws SQLException {
    query(subscriber(), "drop subscription if exists @");
  }

  @ParameterizedTest
  @ValueSource(strings = {"all tables", "tables in schema public"})
  void subscriberThatHasOnlyTheTargetGetsEveryRun(String published) throws SQLException {
    onBothSides("create table @ (id int, name text)");
    subscribeTo(published);

    configure("").run().succeeded();
    project.write("in/b.csv", "id,name\n2,b").run().succeeded();

    awaitOnSubscriber("1|a", "2|b");
    assertThat(query("select relname from pg_class where relname like 'millrace%'"))
        .containsExactly("millrace_marks");
    assertThat(query("select run_id from millrace_marks")).containsExactly("2");
  }

  @Test
  void crashOfTheDatabaseAfterTheDecisionLosesNoStagedRow() throws SQLException {
    onBothSides("create table @ (id int, name text)");
    subscribeTo("all tables");
    execute(
        "alter database @ set synchronous_commit = off; create function refuse() returns trigger"
            + " language plpgsql as $$ begin if (select run_id from millrace_marks) > 0 then raise"
            + " 'no'; end if; return new; end $$; create trigger refuse before insert on @ for each"
            + " row execute function refuse()");
    assertThat(configure("").run().failedWith(1)).contains("Run 1 is decided");

    SERVER.crash();
    execute("drop trigger refuse on @");
    project.run().succeeded();

    assertThat(query("select * from @")).containsExactly("1|a");
    awaitOnSubscriber("1|a");
  }

  @Test
  void outputsOfOneSchemaKeepTheirOwnMarks() throws SQLException {
    execute("create publication everything for all tables");

    configure("}\noutputs.p = ${outputs.o} { table = \"it's a \\\\ ?\"").run().succeeded();
    project.write("in/b.csv", "id,name\n2,b").run().succeeded();

    assertThat(query("select run_id from millrace_marks")).containsExactly("2", "2");
    assertThat(query("select id from `it's a \\ ?`")).containsExactly("1", "2");
  }

  @Test
  void missingTargetIsRefusedWithTheStatementThatCreatesIt() throws SQLException {
    subscribeTo("all tables");
    configure("mode = replace, latestOnly = true");

    String refusal = refusedByPlanAndRun("would stop every subscription to publication \"p\"");
    assertThat(query("select tablename from pg_publication_tables")).isEmpty();
    onBothSides(statementIn(refusal));
    query(subscriber(), "alter subscription @ refresh publication");
    project.run().succeeded();
    awaitOnSubscriber("1|a");
    project.write("in/b.csv", "id,name\n2,b").run().succeeded();

    awaitOnSubscriber("2|b");
  }

  @Test
  void newColumnIsRefusedWithTheStatementThatAddsIt() throws SQLException {
    onBothSides("create table @ (id int)");
    subscribeTo("table @");
    configure("schemaChange = add");

    onBothSides(statementIn(refusedByPlanAndRun("a new column does not exist yet")));
    project.run().succeeded();

    awaitOnSubscriber("1|a");
  }

  @Test
  void createdTargetWithoutAKeyCanBeReplaced() throws SQLException {
    execute("create publication p for all tables");

    configure("mode = replace, latestOnly = true").run().succeeded();
    project.write("in/b.csv", "id,name\n2,b").run().succeeded();

    assertThat(query("select * from @")).containsExactly("2|b");
  }

  @Test
  void replacingATableWithoutAReplicaIdentityIsRefusedWithTheRemedy() throws SQLException {
    execute("create table @ (id int, name text); create publication p for all tables");
    configure("mode = replace, latestOnly = true");

    execute(statementIn(refusedByPlanAndRun("only in a table with a replica identity")));
    project.run().succeeded();

    assertThat(query("select * from @")).containsExactly("1|a");
  }

  private Project configure(String output) {
    return project.workflow(
        "sources.s { format = csv, path = @/in, schema = \"id int, name string\" }\noutputs.o { from = s, format = jdbc, url = \"%s\", user = mill, passwordFile = @/password, table = %s\n%s }"
            .formatted(url(), table, output));
  }

  private String refusedByPlanAndRun(String reason) {
    String refusal = project.run().failedWith(1);
    Project.Outcome plan = project.command("plan");
    assertThat(refusal).contains(reason);
    assertThat(plan.exit()).isNotZero();
    assertThat(plan.out() + plan.err()).contains(reason);
    return refusal;
  }

  private static String statementIn(String refusal) {
    return refusal.replaceFirst("(?s).*?: ((CREATE|ALTER) TABLE [^\\n]*)\\.(\\n.*)?$", "$1");
  }

  private String subscriber() {
    return url() + "_subscriber";
  }

  private void onBothSides(String sql) throws SQLException {
    query(subscriber(), sql);
    execute(sql);
  }

  private void subscribeTo(String published) throws SQLException {
    execute("create publication p for " + published);
    // Within one server, a subscription would wait for itself while it creates its slot.
    execute("select pg_create_logical_replication_slot('@', 'pgoutput')");
    query(
        subscriber(),
        "create subscription @ connection 'host=127.0.0.1 port=%s dbname=@ user=mill password=%s' publication p with (create_slot = false)"
            .formatted(SERVER.port(), DatabaseServer.PASSWORD));
    await()
        .atMost(ChildProcess.TIMEOUT)
        .until(
            () ->
                query(subscriber(), "select 1 from pg_subscription_rel where srsubstate <> 'r'")
                    .isEmpty());
  }

  private void awaitOnSubscriber(String... rows) {
    await()
        .atMost(Duration.ofSeconds(30))
        .untilAsserted(
            () ->
                assertThat(query(subscriber(), "select * from @ order by 1"))
                    .containsExactly(rows));
  }
}
