package dev.millrace.internal.state;

import dev.millrace.spi.StateStoreException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one small record and one lock for each workflow. Any method may throw {@link
 * StateStoreException}.
 */
public interface StateStore extends AutoCloseable {
  /** The largest record, in bytes. */
  int MAX_RECORD = 64 << 10;

  /** A record as it was read or written. The version has meaning only to its store. */
  record Snapshot(String json, int version) {}

  /** The record, if there is one. */
  Optional<Snapshot> read(String workflow);

  /** Replaces the record if it is still {@code expected}; null expects that there is none. */
  Snapshot write(String workflow, @Nullable Snapshot expected, String json);

  /** Takes the lock unless another holds it. It is freed when this store's process dies. */
  boolean tryLock(String workflow, String owner);

  /** Whether this store still holds the lock. */
  boolean holdsLock(String workflow);

  /** Frees the lock, if this store holds it. */
  void unlock(String workflow);

  /** Who holds the lock, if anyone does. */
  Optional<String> owner(String workflow);

  /** Is released when a record or lock that was looked at may have changed. */
  Semaphore changes();

  /** How long a change may go unsignalled. */
  Duration longestSilence();

  /** Frees all of its locks. */
  @Override
  void close();
}
