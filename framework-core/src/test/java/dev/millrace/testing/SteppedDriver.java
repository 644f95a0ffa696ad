package dev.millrace.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.WaitExpiredException;
import dev.millrace.internal.config.WorkflowConfig;
import dev.millrace.internal.driver.WorkflowDriver;
import dev.millrace.internal.run.LoadedWorkflow;
import dev.millrace.internal.run.StopSignal;
import dev.millrace.internal.state.StateStore;
import dev.millrace.spi.StateStoreException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/**
 * A one-time driver on a thread of its own that moves only when the test steps it, from one fault
 * point to the next. Only one thread runs at a time, so every interleaving can be replayed.
 */
public final class SteppedDriver implements Faults {
  private final MemoryState.Session session;
  private final Semaphore go = new Semaphore(0);
  private final Semaphore stopped = new Semaphore(0);
  private String point = "start";
  private boolean killed;
  private boolean ended;
  private Throwable unexpected;

  /** A driver that has not begun. */
  public SteppedDriver(World world, WorkflowConfig config) {
    this(
        world,
        config,
        (workflow, store) ->
            new WorkflowDriver(
                    List.of(workflow),
                    world.setting(store, new StopSignal(), true, Optional.of(Duration.ZERO)),
                    world.time)
                .run());
  }

  /** One that does other work than a run. */
  public SteppedDriver(
      World world, WorkflowConfig config, BiConsumer<LoadedWorkflow, StateStore> work) {
    this.session = world.state.connect(this);
    LoadedWorkflow workflow = world.workflow(config, this);
    Thread thread = new Thread(() -> live(() -> work.accept(workflow, session)));
    thread.setDaemon(true);
    thread.start();
  }

  /** Runs to the next fault point, and says whether the driver is still alive. */
  public boolean step() {
    if (!ended) {
      go.release();
      stopped.acquireUninterruptibly();
    }
    if (unexpected != null) {
      throw new AssertionError("The driver died at " + point, unexpected);
    }
    return !ended;
  }

  /** Takes up to this many steps, and says whether the driver is still alive. */
  public boolean step(int steps) {
    return IntStream.range(0, steps).allMatch(ignored -> step()) && !ended;
  }

  /** Runs until it stands at a point that matches. */
  public SteppedDriver runTo(String regex) {
    while (!point.matches(regex)) {
      assertThat(step()).as("reaches %s", regex).isTrue();
    }
    return this;
  }

  /** Runs to the end. */
  public void finish() {
    step(Integer.MAX_VALUE);
  }

  /** Ends its process where it stands. */
  public void kill() {
    killed = true;
    finish();
  }

  /** Frees its lock, as when it has been paused for longer than its session lasts. */
  public void expire() {
    session.close();
  }

  /** Makes the answer to its present or next state write get lost. */
  public void loseNextReply() {
    session.loseNextReply();
  }

  /** Where it stands. */
  public String point() {
    return point;
  }

  @Override
  public void at(String next) {
    if (!killed) {
      point = next;
      stopped.release();
      go.acquireUninterruptibly();
    }
    if (killed) {
      throw new Crash(next);
    }
  }

  private void live(Runnable driver) {
    go.acquireUninterruptibly();
    FaultyFiles.use(this);
    try {
      if (!killed) {
        driver.run();
      }
    } catch (Crash | WaitExpiredException | StateStoreException e) {
      point = "ended by " + e;
    } catch (RuntimeException | Error e) {
      unexpected = e;
    } finally {
      session.close();
      ended = true;
      stopped.release();
    }
  }
}
