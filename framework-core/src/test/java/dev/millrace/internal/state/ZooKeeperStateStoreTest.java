package dev.millrace.internal.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millrace.internal.config.ZooKeeperConfig;
import dev.millrace.testing.ZooKeepers;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import org.apache.curator.test.TestingServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class ZooKeeperStateStoreTest extends StateStoreContract {
  private static TestingServer server;

  private final String schema = "s" + UUID.randomUUID();

  @BeforeAll
  static void startServer() throws Exception {
    server = ZooKeepers.server();
  }

  @AfterAll
  static void stopServer() throws IOException {
    server.close();
  }

  @Override
  StateStore connect() {
    return new ZooKeeperStateStore(config("", null), schema);
  }

  @Test
  void changeOfARecordOrLockThatWasLookedAtIsSignalled() {
    StateStore watching = client();
    StateStore other = client();
    other.tryLock("w", "other");
    watching.read("upstream");
    watching.tryLock("w", "watching");

    other.write("upstream", null, "1");
    await().until(() -> watching.changes().tryAcquire());
    watching.changes().drainPermits();
    other.close();

    await().until(() -> watching.changes().tryAcquire());
    assertThat(watching.tryLock("w", "watching")).isTrue();
  }

  @Test
  void chrootIsCreatedAndKeepsApplicationsApart() {
    try (StateStore inside = new ZooKeeperStateStore(config("/team/a", null), schema)) {
      inside.write("w", null, "1");

      assertThat(client().read("w")).isEmpty();
      assertThat(inside.read("w")).isPresent();
    }
  }

  @Test
  void nodesOfAnAuthenticatedDriverCanBeReadButNotChangedByOthers() {
    try (StateStore owner = new ZooKeeperStateStore(config("/secure", "etl:right-secret"), schema);
        StateStore same = new ZooKeeperStateStore(config("/secure", "etl:right-secret"), schema);
        StateStore stranger =
            new ZooKeeperStateStore(config("/secure", "etl:wrong-secret"), schema);
        StateStore neighbour =
            new ZooKeeperStateStore(config("/secure", "other:secret"), "neighbour")) {
      StateStore.Snapshot written = owner.write("w", null, "1");

      assertThat(stranger.read("w")).contains(written);
      assertThatThrownBy(() -> stranger.write("w", written, "2"))
          .hasMessageContaining("zookeeperPassword")
          .hasMessageNotContaining("-secret");
      assertThatThrownBy(() -> stranger.tryLock("w", "stranger"))
          .hasMessageContaining("refused this driver");
      assertThat(same.write("w", written, "2").json()).isEqualTo("2");
      assertThat(neighbour.tryLock("w", "neighbour")).isTrue();
    }
  }

  private static ZooKeeperConfig config(String chroot, String digest) {
    return new ZooKeeperConfig(
        server.getConnectString(),
        chroot,
        Duration.ofSeconds(10),
        Duration.ofSeconds(15),
        Optional.ofNullable(digest));
  }
}
