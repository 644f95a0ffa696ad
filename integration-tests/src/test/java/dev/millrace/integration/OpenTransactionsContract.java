package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.testing.ChildProcess;
import dev.millrace.testing.DatabaseServer;
import dev.millrace.testing.InDatabase;
import dev.millrace.testing.Project;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * How an incremental JDBC source waits for transactions and replicas. The lag is 0, so that only
 * the waiting can keep a row from being missed.
 */
abstract class OpenTransactionsContract extends InDatabase {
  static final String INSERT = "insert into @ (note) values ('x')";

  abstract DatabaseServer server();

  /** Creates the table, whose columns id and seen the database fills, with a column note. */
  abstract String createTable();

  abstract String sessionIdQuery();

  /** Creates a user "@" with the tests' password, who may only read the table. */
  abstract List<String> createReader();

  /** Inserts a row in a transaction named "@", and prepares that. */
  abstract List<String> prepareInsert();

  abstract String commitPrepared();

  abstract String pauseReplay();

  abstract String resumeReplay();

  @Override
  public String url() {
    return server().url();
  }

  @BeforeEach
  void createSourceTable() throws SQLException {
    execute(createTable());
    project.write("password", DatabaseServer.PASSWORD);
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "seen"})
  void transactionThatOutlastsTheLagHoldsTheSourceBackAndIsNamed(String column) throws Exception {
    configure(url(), column, "");
    try (Connection slow = begin(url())) {
      query(slow, INSERT);
      String session = "session " + query(slow, sessionIdQuery()).get(0) + " of user mill";
      insertAndLetItsSecondPass();

      assertThat(project.run().succeeded().out()).contains("nothing new", session);
      assertThat(project.command("status").succeeded().out()).contains(session);
      assertThat(project.command("plan").succeeded().out()).contains(session);
      slow.commit();
    }

    runUntilRead("1", "2");
  }

  @Test
  void waitForTransactionsFalseReliesOnTheLagAlone() throws Exception {
    configure(url(), "id", "waitForTransactions = false");
    try (Connection slow = begin(url())) {
      query(slow, INSERT);
      execute(INSERT);

      runUntilRead("2");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "seen"})
  void readersAndWritersOfOtherDatabasesDoNotHoldTheSourceBack(String column) throws Exception {
    execute("create database @");
    configure(url(), column, "");
    try (Connection reader = begin(url());
        Connection other = begin(otherDatabase())) {
      query(reader, "select * from @");
      query(otherDatabase(), createTable());
      query(other, INSERT);
      execute(INSERT);

      runUntilRead("1");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "seen"})
  void sourceMovesOnWhileSomeTransactionIsAlwaysOpen(String column) throws Exception {
    execute(INSERT);

    runWhileSomeTransactionIsAlwaysOpen(url(), column);
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "seen"})
  void preparedTransactionHoldsTheSourceBack(String column) throws Exception {
    configure(url(), column, "");
    try (Connection connection = connect()) {
      for (String statement : prepareInsert()) {
        query(connection, statement);
      }
    }
    try {
      insertAndLetItsSecondPass();
      project.run().succeeded();

      assertThat(project.run().succeeded().out()).contains("nothing new", "transaction");
    } finally {
      execute(commitPrepared());
    }
    runUntilRead("1", "2");
  }

  @Test
  void userWhoCannotSeeTransactionsIsToldTheGrantAndThenSeesThoseOfOtherUsers() throws Exception {
    for (String statement : createReader()) {
      execute(statement);
    }
    configure(url(), "id", "user = " + table);

    String refusal = project.run().failedWith(1);
    assertThat(refusal).contains("the user lacks", "waitForTransactions = false");
    assertThat(project.command("plan").failedWith(1)).contains("the user lacks");
    executeVerbatim(url(), grantIn(refusal));

    try (Connection slow = begin(url())) {
      query(slow, INSERT);
      execute(INSERT);
      assertThat(project.run().succeeded().out()).contains("nothing new", "of user mill");
      slow.commit();
    }
    runUntilRead("1", "2");
  }

  @Test
  void replicaThatIsBehindDoesNotMoveTheSourcePastWhatItLacks() throws Exception {
    try (DatabaseServer replica = server().replica();
        Connection slow = begin(url())) {
      configure(replica.url(), "seen", "");
      query(slow, INSERT);
      insertAndLetItsSecondPass();
      awaitRows(replica.url(), 1);
      query(replica.url(), pauseReplay());
      slow.commit();

      project.run().succeeded();
      assertThat(project.run().succeeded().out()).contains("nothing new", "the replica");
      query(replica.url(), resumeReplay());

      runUntilRead("1", "2");
    }
  }

  /** Each transaction begins before the last one commits, and stays open for a whole run. */
  void runWhileSomeTransactionIsAlwaysOpen(String sourceUrl, String column) throws Exception {
    configure(sourceUrl, column, "");
    try (Connection even = begin(url());
        Connection odd = begin(url())) {
      List<Connection> writers = List.of(even, odd);
      for (int round = 0; round < 8 && ids().size() < 3; round++) {
        query(writers.get(round % 2), INSERT);
        writers.get((round + 1) % 2).commit();
        insertAndLetItsSecondPass();
        project.run().succeeded();
      }
      assertThat(ids()).hasSizeGreaterThanOrEqualTo(3);
      even.commit();
      odd.commit();
    }
    runUntilRead(query("select id from @").toArray(String[]::new));
  }

  void configure(String sourceUrl, String column, String more) {
    project.workflow(
        "sources.s { format = jdbc, url = \"%s\", user = mill, passwordFile = @/password, table = %s, incrementalColumn = %s, lag = 0\n%s }\noutputs.o { from = s, format = parquet, path = @/out }"
            .formatted(sourceUrl, table, column, more));
  }

  /** A time is read only once its second is over. */
  void insertAndLetItsSecondPass() throws SQLException {
    execute(INSERT);
    long second = System.currentTimeMillis() / 1000;
    await().until(() -> System.currentTimeMillis() / 1000 > second);
  }

  void runUntilRead(String... ids) {
    await()
        .atMost(Duration.ofSeconds(20))
        .pollInSameThread()
        .untilAsserted(
            () -> {
              project.run().succeeded();
              assertThat(ids()).containsExactlyInAnyOrder(ids);
            });
    assertThat(project.run().succeeded().out()).contains("nothing new");
  }

  List<String> ids() {
    return project.files("out").isEmpty()
        ? List.of()
        : Project.text(project.parquet("out").select("id"));
  }

  void awaitRows(String where, int count) {
    await()
        .atMost(ChildProcess.TIMEOUT)
        .ignoreExceptions()
        .until(() -> query(where, "select id from @").size() == count);
  }

  String otherDatabase() {
    return url().replaceFirst("[a-z]+$", table);
  }

  static String grantIn(String refusal) {
    return refusal.replaceFirst("(?s).*\"(GRANT [^\"]*)\".*", "$1");
  }

  /** For a statement in which "@" is not the table. */
  static void executeVerbatim(String where, String sql) throws SQLException {
    try (Connection connection =
            DriverManager.getConnection(where, "mill", DatabaseServer.PASSWORD);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  static Connection begin(String where) throws SQLException {
    Connection connection = DriverManager.getConnection(where, "mill", DatabaseServer.PASSWORD);
    connection.setAutoCommit(false);
    return connection;
  }
}
