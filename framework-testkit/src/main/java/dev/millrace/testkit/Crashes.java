package dev.millrace.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.RunListener;
import dev.millrace.internal.state.CurrentRun;
import dev.millrace.internal.state.Json;
import dev.millrace.internal.state.StateStore;
import dev.millrace.internal.state.WorkflowState;
import dev.millrace.support.tables.Snapshot;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** The points of a run at which its driver can die, and one death among them. */
final class Crashes implements RunListener {
  /** The last point of a run. */
  static final String DONE = "after the run is marked as done";

  private final int fatal;
  private final List<String> points = new ArrayList<>();

  /** The end of a driver's process. Nothing in Millrace catches it. */
  static final class Crash extends Error {
    Crash() {
      super("a crash that the testkit staged", null, false, false);
    }
  }

  /** Dies at the point with this index, counted from 0; never, if it is negative. */
  Crashes(int fatal) {
    this.fatal = fatal;
  }

  /** Those that were passed so far, each in words. */
  List<String> points() {
    return points;
  }

  @Override
  public void step(String workflow, String step) {
    // Up to the first transaction, an attempt has done nothing that differs from its plan.
    if (step.matches("(running|writing|persisting) .*")) {
      at("before " + step);
    }
  }

  /** The store, with a point before and after each write that moves a run. */
  StateStore around(StateStore store) {
    return new StateStore() {
      @Override
      public Snapshot write(String workflow, @Nullable Snapshot expected, String json) {
        Optional<String> step = step(expected == null ? null : runIn(expected.json()), runIn(json));
        step.ifPresent(it -> at("before " + it));
        Snapshot written = store.write(workflow, expected, json);
        step.ifPresent(it -> at("after " + it));
        return written;
      }

      @Override
      public Optional<Snapshot> read(String workflow) {
        return store.read(workflow);
      }

      @Override
      public boolean tryLock(String workflow, String owner) {
        return store.tryLock(workflow, owner);
      }

      @Override
      public boolean holdsLock(String workflow) {
        return store.holdsLock(workflow);
      }

      @Override
      public void unlock(String workflow) {
        store.unlock(workflow);
      }

      @Override
      public Optional<String> owner(String workflow) {
        return store.owner(workflow);
      }

      @Override
      public Semaphore changes() {
        return store.changes();
      }

      @Override
      public Duration longestSilence() {
        return store.longestSilence();
      }

      @Override
      public void close() {
        store.close();
      }
    };
  }

  private void at(String point) {
    points.add(point);
    if (points.size() - 1 == fatal) {
      throw new Crash();
    }
  }

  private static Optional<String> step(@Nullable CurrentRun was, @Nullable CurrentRun now) {
    if (Objects.equals(was, now)) {
      return Optional.empty();
    }
    if (was == null || now == null) {
      return Optional.of(was == null ? "the plan is stored" : "the run is marked as done");
    }
    return Optional.of(
        now.phase() == CurrentRun.Phase.DECIDED ? "the run is decided" : "persisting is recorded");
  }

  private static @Nullable CurrentRun runIn(String json) {
    try {
      return Json.parse(json.getBytes(UTF_8), WorkflowState.class, "the state").current();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
