package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.testing.DatabaseServer;
import dev.millrace.testing.JdbcSourceContract;
import dev.millrace.testing.Project;
import dev.millrace.testing.World;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PostgresSourceIT extends JdbcSourceContract {
  @RegisterExtension static final DatabaseServer SERVER = DatabaseServer.postgres();

  @Override
  public String url() {
    return SERVER.url();
  }

  @Override
  public String localTime() {
    return "timestamp";
  }

  @Override
  public String anyNumber() {
    return "numeric";
  }

  @Test
  void itsOwnTypesBecomeTextAndWhatSparkCannotHoldIsRejected() throws SQLException {
    execute(
        "create table @ (seen timestamptz, n numeric(5,1), tags text[], doc jsonb, id uuid, raw"
            + " bytea, small smallint)");
    execute(
        "insert into @ values ('2024-01-31 08:00+02', 1.5, '{a,b}', '{\"a\":1}',"
            + " '00000000-0000-0000-0000-000000000001', 'ab', 7), ('infinity', 'NaN', null, null,"
            + " null, null, null)");

    read("table = " + table, "").succeeded();

    assertThat(project.rows())
        .containsExactly(
            "2024-01-31 06:00:00|1.5|{a,b}|{\"a\": 1}|00000000-0000-0000-0000-000000000001|ab|7");
    assertThat(project.reasons()).containsExactly("null:null seen type, n type");
  }

  @Test
  void partsSeeOneSnapshotWhileRowsMoveBetweenThem() throws Exception {
    execute("create table @ as select g id, g place from generate_series(0, 999) g");
    AtomicBoolean reading = new AtomicBoolean(true);
    CompletableFuture<Void> mover =
        CompletableFuture.runAsync(
            () -> {
              while (reading.get()) {
                World.io(() -> query("update @ set place = (place + 333) % 1000"));
              }
            });

    read("table = %s, partitionColumn = place, numPartitions = 8".formatted(table), "").succeeded();
    reading.set(false);
    mover.join();

    assertThat(Project.text(project.parquet("out").select("id")))
        .hasSize(1000)
        .doesNotHaveDuplicates();
    await()
        .until(
            () ->
                query("select 1 from pg_stat_activity where state = 'idle in transaction'")
                    .isEmpty());
  }
}
