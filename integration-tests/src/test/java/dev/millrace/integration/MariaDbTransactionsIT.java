package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.testing.DatabaseServer;
import dev.millrace.testing.World;
import java.sql.Connection;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MariaDbTransactionsIT extends OpenTransactionsContract {
  @RegisterExtension static final DatabaseServer SERVER = DatabaseServer.mariaDb();

  @Override
  public DatabaseServer server() {
    return SERVER;
  }

  @Override
  public String createTable() {
    return "create table @ (id int auto_increment primary key, seen timestamp(6) default now(6),"
        + " note text)";
  }

  @Override
  public String sessionIdQuery() {
    return "select connection_id()";
  }

  @Override
  public List<String> createReader() {
    return List.of("grant select on @ to @ identified by '" + DatabaseServer.PASSWORD + "'");
  }

  @Override
  public List<String> prepareInsert() {
    return List.of("xa start '@'", INSERT, "xa end '@'", "xa prepare '@'");
  }

  @Override
  public String commitPrepared() {
    return "xa commit '@'";
  }

  @Override
  public String pauseReplay() {
    return "stop slave sql_thread";
  }

  @Override
  public String resumeReplay() {
    return "start slave sql_thread";
  }

  @Test
  void sessionOfAnotherDatabaseThatWritesThisTableHoldsTheSourceBack() throws Exception {
    execute("create database @");
    configure(url(), "id", "");
    try (Connection slow = begin(otherDatabase())) {
      query(slow, "insert into mill.@ (note) values ('x')");
      execute(INSERT);

      assertThat(project.run().succeeded().out()).contains("nothing new", "wait for session");
      slow.commit();
    }

    runUntilRead("1", "2");
  }

  @Test
  void statementThatHasItsTimeButNoRowYetHoldsTheSourceBack() throws Exception {
    configure(url(), "seen", "");
    CompletableFuture<List<String>> slow;
    try (Connection gate = connect()) {
      query(gate, "select get_lock('@', 0)");
      slow =
          CompletableFuture.supplyAsync(
              () -> World.io(() -> query("insert into @ (note) values (get_lock('@', 100))")));
      await()
          .until(
              () ->
                  !query("select 1 from information_schema.processlist where state = 'User lock'")
                      .isEmpty());
      insertAndLetItsSecondPass();

      assertThat(project.run().succeeded().out()).contains("nothing new", "wait for session");
    }
    slow.join();

    runUntilRead("1", "2");
  }

  @Test
  void userWhoCannotSeeHowFarAReplicaIsBehindIsToldTheGrant() throws Exception {
    execute(createReader().get(0));
    execute("grant process on *.* to @");
    execute(INSERT);
    try (DatabaseServer replica = SERVER.replica()) {
      awaitRows(replica.url(), 1);
      configure(replica.url(), "id", "user = " + table);

      String refusal = project.run().failedWith(1);
      assertThat(refusal).contains("lacks the privilege SLAVE MONITOR");
      executeVerbatim(replica.url(), grantIn(refusal));

      runUntilRead("1");
    }
  }

  @Test
  void localTimesThatRepeatWhenTheClocksGoBackAreAllRead() throws Exception {
    execute("alter table @ modify seen datetime");
    execute("insert into @ (seen) values ('2024-10-27 01:50'), ('2024-10-27 02:40')");
    runInBerlinAt("2024-10-27T02:50:00+02:00");
    assertThat(ids()).containsExactly("1");

    execute("insert into @ (seen) values ('2024-10-27 02:10')");
    runInBerlinAt("2024-10-27T02:50:00+01:00");

    assertThat(ids()).containsExactlyInAnyOrder("1", "2", "3");
  }

  /** MariaDB lets a session set its own clock. */
  private void runInBerlinAt(String time) {
    configure(
        url(),
        "seen",
        "timeZone = Europe/Berlin, properties.sessionVariables = \"timestamp=%s\""
            .formatted(Instant.parse(time).getEpochSecond()));
    project.run().succeeded();
  }
}
