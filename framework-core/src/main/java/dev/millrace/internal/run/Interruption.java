package dev.millrace.internal.run;

import dev.millrace.MillraceException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * A request to stop. It breaks into a run only where rows are worked on, never in the middle of a
 * state write or of publishing, so the run either aborts cleanly or finishes.
 */
public final class Interruption {
  private volatile boolean requested;
  private @Nullable Thread worker;

  /** Any thread may call it. */
  public synchronized void request() {
    requested = true;
    if (worker != null) {
      worker.interrupt();
    }
  }

  public boolean isRequested() {
    return requested;
  }

  /** Does work that a request may break off. */
  <T> T allow(Callable<T> work) {
    synchronized (this) {
      if (requested) {
        throw stopped(null);
      }
      worker = Thread.currentThread();
    }
    try {
      return work.call();
    } catch (Exception e) {
      throw requested
          ? stopped(e)
          : e instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(e);
    } finally {
      synchronized (this) {
        worker = null;
        if (requested) {
          Thread.interrupted();
        }
      }
    }
  }

  private static MillraceException stopped(@Nullable Throwable cause) {
    return new MillraceException(
        "The driver was told to stop, so the run was aborted. The next one reads the same input.",
        cause);
  }
}
