package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.testing.DatabaseServer;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresTransactionsIT extends OpenTransactionsContract {
  @RegisterExtension static final DatabaseServer SERVER = DatabaseServer.postgres();

  @Override
  public DatabaseServer server() {
    return SERVER;
  }

  @Override
  public String createTable() {
    return "create table @ (id serial, seen timestamptz default now(), note text)";
  }

  @Override
  public String sessionIdQuery() {
    return "select pg_backend_pid()";
  }

  @Override
  public List<String> createReader() {
    return List.of(
        "create user @ password '" + DatabaseServer.PASSWORD + "'", "grant select on @ to @");
  }

  @Override
  public List<String> prepareInsert() {
    return List.of("begin", INSERT, "prepare transaction '@'");
  }

  @Override
  public String commitPrepared() {
    return "commit prepared '@'";
  }

  @Override
  public String pauseReplay() {
    return "select pg_wal_replay_pause()";
  }

  @Override
  public String resumeReplay() {
    return "select pg_wal_replay_resume()";
  }

  @Test
  void transactionThatHasOnlyTakenANumberHoldsTheSourceBack() throws Exception {
    // The first number of a sequence would give the transaction an id.
    execute(INSERT);
    configure(url(), "id", "");
    try (Connection slow = begin(url())) {
      String id = query(slow, "select nextval('@_id_seq')").get(0);
      assertThat(query(slow, "select txid_current_if_assigned()")).containsExactly("null");
      execute(INSERT);

      assertThat(project.run().succeeded().out()).contains("wait for session");
      query(slow, "insert into @ (id) values (" + id + ")");
      slow.commit();
    }

    runUntilRead("1", "2", "3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"timestamptz", "timestamp(3)"})
  void readerThatWritesLaterWithTheTimeOfItsStartIsReadOnce(String type) throws Exception {
    execute("alter table @ alter seen type " + type);
    configure(url(), "seen", "");
    try (Connection slow = begin(url());
        Connection quick = connect()) {
      query(slow, "set time zone 'UTC'; select pg_sleep(0.01)");
      query(quick, "set time zone 'UTC'; " + INSERT);
      runUntilRead("1");
      query(slow, INSERT);
      project.run().succeeded();
      slow.commit();
    }

    runUntilRead("1", "2");
  }

  @Test
  void rowThatSharesItsSecondWithAnOpenTransactionWaitsForItAndIsReadOnce() throws Exception {
    execute("alter table @ alter seen type timestamptz(0)");
    configure(url(), "seen", "");
    try (Connection slow = begin(url())) {
      String start = query(slow, "select now()").get(0);
      execute("insert into @ (seen) values ('" + start + "')");
      insertAndLetItsSecondPass();
      insertAndLetItsSecondPass();
      insertAndLetItsSecondPass();

      assertThat(project.run().succeeded().out()).contains("some rows wait for session");
      assertThat(ids()).isNotEmpty().doesNotContain("1");
    }

    runUntilRead("1", "2", "3", "4");
  }

  @Test
  void timezoneThatIsBehindThatOfTheLogKeepsItsLag() throws Exception {
    execute("alter table @ alter seen type timestamp");
    String insert =
        "insert into @ (seen) values (now() at time zone 'America/Los_Angeles' - interval '%s')";
    configure(url(), "seen", "lag = 10m");
    execute(insert.formatted("20 minutes"));
    execute(insert.formatted("1 minute"));

    assertThat(project.run().succeeded().out()).contains("wait for the lag");
    assertThat(ids()).containsExactly("1");
    execute(insert.formatted("2 minutes"));
    configure(url(), "seen", "");

    runUntilRead("1", "2", "3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "seen"})
  void standbyWaitsForTransactionsOfABusyPrimaryAndMovesOn(String column) throws Exception {
    try (DatabaseServer standby = SERVER.replica()) {
      runWhileSomeTransactionIsAlwaysOpen(standby.url(), column);
    }
  }

  @Test
  void subscriberWaitsWhileItsSubscriptionIsDisabled() throws Exception {
    execute("create database @");
    query(otherDatabase(), createTable());
    execute("create publication @ for table @");
    execute("select pg_create_logical_replication_slot('@', 'pgoutput')");
    query(
        otherDatabase(),
        "create subscription @ connection 'host=127.0.0.1 port=%s dbname=postgres user=mill password=%s' publication @ with (create_slot = false, copy_data = false)"
            .formatted(SERVER.port(), DatabaseServer.PASSWORD));
    configure(otherDatabase(), "seen", "");
    try (Connection slow = begin(url())) {
      query(slow, INSERT);
      insertAndLetItsSecondPass();
      awaitRows(otherDatabase(), 1);
      query(otherDatabase(), "alter subscription @ disable");
      await().until(() -> query("select 1 from pg_replication_slots where active").isEmpty());
      slow.commit();
    }

    assertThat(project.run().succeeded().out()).contains("wait for subscription " + table);
    query(otherDatabase(), "alter subscription @ enable");

    runUntilRead("1", "2");
    query(otherDatabase(), "drop subscription @");
  }
}
