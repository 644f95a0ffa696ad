package dev.millrace.benchmarks;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Heap and threads over a thousand runs of one driver, each with a new file, a cache and a reject.
 */
record EnduranceBenchmark(BenchmarkProject rig, BenchmarkReport card) {
  private static final int RUNS = 1000;
  private static final int EVERY = 250;

  void run() throws Exception {
    List<Double> heaps = new ArrayList<>();
    List<Integer> threads = new ArrayList<>();
    rig.deliver("endurance", 0);
    rig.drive(
        "endurance",
        report -> {
          long run = requireNonNull(report.run());
          if (run % EVERY == 0) {
            heaps.add(liveHeap());
            threads.add(ManagementFactory.getThreadMXBean().getThreadCount());
            card.figure(
                "After run " + run,
                heaps.get(heaps.size() - 1),
                "MB, " + threads.get(threads.size() - 1) + " threads");
          }
          try {
            rig.deliver("endurance", (int) run);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
          return run < RUNS;
        });
    int last = heaps.size() - 1;
    card.atMost("Heap after run 1,000, against run 250", heaps.get(last) / heaps.get(0), 1.1, "x");
    card.atMost(
        "Threads after run 1,000, against run 250",
        (double) threads.get(last) / threads.get(0),
        1.1,
        "x");
    card.atMost("Largest ZooKeeper node", rig.largestNode() / 1024.0, 64, "KB");
  }

  /** Spark frees a job's blocks only after a collection has shown them to be unreachable. */
  private static double liveHeap() {
    for (int i = 0; i < 3; i++) {
      ManagementFactory.getMemoryMXBean().gc();
      LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
    }
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 1e6;
  }
}
