package dev.millrace.tasks.process;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Ends what a task has started. */
final class ProcessKiller {
  private static final int ROUNDS = 100;
  private static final long PAUSE_NANOS = 20_000_000;
  private static final int POLITE_ROUNDS = 50;

  private ProcessKiller() {}

  /**
   * Asks a process and its descendants to end, and after a second kills them.
   *
   * @param marker an entry of their environment, by which Linux still shows those that have lost
   *     their parent
   */
  static void end(ProcessHandle root, String marker) {
    Set<ProcessHandle> left = new HashSet<>(Set.of(root));
    for (int round = 0; round < ROUNDS; round++) {
      List<ProcessHandle> found =
          Stream.concat(
                  left.stream().flatMap(ProcessHandle::descendants),
                  ProcessHandle.allProcesses().filter(it -> environment(it).contains(marker)))
              .toList();
      left.addAll(found);
      left.removeIf(it -> !it.isAlive());
      if (left.isEmpty()) {
        return;
      }
      if (round == 0 || round >= POLITE_ROUNDS) {
        left.forEach(round == 0 ? ProcessHandle::destroy : ProcessHandle::destroyForcibly);
      }
      LockSupport.parkNanos(PAUSE_NANOS);
    }
  }

  private static String environment(ProcessHandle process) {
    try (InputStream in = new FileInputStream("/proc/" + process.pid() + "/environ")) {
      return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
    } catch (IOException e) {
      // It is another user's, or has ended, or this is not Linux.
      return "";
    }
  }
}
