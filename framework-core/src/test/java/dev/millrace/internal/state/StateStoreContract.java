package dev.millrace.internal.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.internal.config.WorkflowConfig;
import dev.millrace.internal.driver.WorkflowDriver;
import dev.millrace.internal.run.StopSignal;
import dev.millrace.spi.StateStoreException;
import dev.millrace.support.Storage;
import dev.millrace.testing.Faults;
import dev.millrace.testing.FaultyFiles;
import dev.millrace.testing.World;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the commit needs of a state store, and the whole commit on top of it. */
abstract class StateStoreContract {
  @TempDir Path folder;

  private final List<StateStore> opened = new ArrayList<>();

  /** A new client of the same store. */
  abstract StateStore connect();

  @AfterEach
  void closeClients() {
    opened.forEach(StateStore::close);
  }

  @Test
  void recordIsAbsentUntilWrittenAndThenSeenByAll() {
    StateStore store = client();
    assertThat(store.read("w")).isEmpty();

    StateStore.Snapshot written = store.write("w", null, "één");

    assertThat(client().read("w")).contains(written);
    assertThat(written.json()).isEqualTo("één");
    assertThat(store.read("other")).isEmpty();
  }

  @Test
  void writeFromAStaleViewIsRefused() {
    StateStore store = client();
    StateStore.Snapshot first = store.write("w", null, "1");
    client().write("w", first, "2");

    assertThatThrownBy(() -> store.write("w", first, "3")).isInstanceOf(StateStoreException.class);
    assertThatThrownBy(() -> store.write("w", null, "3")).isInstanceOf(StateStoreException.class);
    assertThat(store.read("w").orElseThrow().json()).isEqualTo("2");
  }

  @Test
  void lockHasOneHolderUntilItIsFreed() {
    StateStore first = client();
    StateStore second = client();
    assertThat(first.owner("w")).isEmpty();

    assertThat(first.tryLock("w", "first")).isTrue();
    assertThat(first.tryLock("w", "first")).isTrue();
    assertThat(second.tryLock("w", "second")).isFalse();
    second.unlock("w");
    assertThat(second.owner("w")).contains("first");
    assertThat(first.holdsLock("w")).isTrue();
    assertThat(second.holdsLock("w")).isFalse();
    assertThat(second.tryLock("other", "second")).isTrue();

    first.unlock("w");
    assertThat(second.tryLock("w", "second")).isTrue();
    second.close();
    assertThat(first.owner("w")).isEmpty();
  }

  @Test
  void eachLeaseHasAHigherEpochAndFencesTheOneBefore() {
    StateFiles files =
        new StateFiles(
            new Storage(new Configuration(false)),
            new org.apache.hadoop.fs.Path(folder.resolve("files").toUri()));
    StateStore first = client();
    Lease old = Lease.tryTake(first, files, "w", "first").orElseThrow();
    assertThat(Lease.tryTake(client(), files, "w", "second")).isEmpty();

    first.unlock("w");
    Lease next = Lease.tryTake(client(), files, "w", "second").orElseThrow();

    assertThat(next.state().epoch()).isEqualTo(old.state().epoch() + 1);
    assertThat(next.state().identity()).isEqualTo(old.state().identity());
    assertThatThrownBy(() -> old.write(old.state())).isInstanceOf(StateStoreException.class);
    assertThat(old.isHeld()).isFalse();
    assertThat(Lease.peek(first, "w")).contains(next.state());
  }

  @ParameterizedTest
  @ValueSource(strings = {"after create .*/lake/.*", "after persist", "after rename .*/lake/p=.*"})
  void runThatLosesItsLeaseIsFinishedOnceByTheNextOwner(String where) {
    World world = new World(folder.resolve("world"));
    world.persists = true;
    WorkflowConfig config = world.config(World.WORKFLOW, "");
    world.deliver("a", "1", "2", "bad 3");
    StateStore first = client();
    AtomicBoolean paused = new AtomicBoolean();
    Faults takeover =
        point -> {
          if (point.matches(where) && !paused.getAndSet(true)) {
            first.unlock(World.WORKFLOW);
            run(world, config, client(), ignored -> {});
          }
        };

    FaultyFiles.use(takeover);
    try {
      run(world, config, first, takeover);
    } finally {
      FaultyFiles.use(point -> {});
    }

    assertThat(paused).isTrue();
    assertThat(world.rows("w/lake")).containsExactlyInAnyOrder("1", "2");
    assertThat(world.rows("w/rejects")).containsExactly("bad 3");
    assertThat(world.table.values())
        .singleElement()
        .satisfies(batch -> assertThat(batch.rows()).containsExactly("1", "2"));
    assertThat(Lease.peek(first, World.WORKFLOW).orElseThrow().committed().sequence()).isEqualTo(1);
  }

  private static void run(World world, WorkflowConfig config, StateStore store, Faults faults) {
    new WorkflowDriver(
            List.of(world.workflow(config, faults)),
            world.setting(store, new StopSignal(), true, Optional.of(Duration.ZERO)),
            world.time)
        .run();
  }

  StateStore client() {
    StateStore store = connect();
    opened.add(store);
    return store;
  }
}
