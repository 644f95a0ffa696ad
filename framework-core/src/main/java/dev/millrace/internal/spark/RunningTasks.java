package dev.millrace.internal.spark;

import dev.millrace.internal.schedule.Time;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.apache.spark.sql.SparkSession;

/**
 * The Spark tasks of one attempt. A job fails at once, but its other tasks run on for a moment, and
 * would put files back into a staging folder that has just been dropped.
 */
final class RunningTasks extends SparkListener implements AutoCloseable {
  private static final Duration PAUSE = Duration.ofMillis(100);
  private static final int PAUSES = 50;

  private final SparkContext spark;
  private final String group = "millrace-" + UUID.randomUUID();
  private final Set<Long> running = ConcurrentHashMap.newKeySet();

  private RunningTasks(SparkContext spark) {
    this.spark = spark;
  }

  /** Follows the jobs that this thread starts from now on. */
  static RunningTasks follow(SparkSession session, String description) {
    RunningTasks tasks = new RunningTasks(session.sparkContext());
    tasks.spark.setJobGroup(tasks.group, description, true);
    tasks.spark.addSparkListener(tasks);
    return tasks;
  }

  @Override
  public void onTaskStart(SparkListenerTaskStart event) {
    running.add(event.taskInfo().taskId());
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd event) {
    running.remove(event.taskInfo().taskId());
  }

  /**
   * Cancels the jobs, and waits a few seconds for their tasks. A later run sweeps up after any
   * others.
   */
  void cancel() {
    if (!spark.isStopped()) {
      spark.cancelJobGroup(group);
      int pauses = 0;
      do {
        Time.SYSTEM.sleep(PAUSE);
      } while (!running.isEmpty() && ++pauses < PAUSES);
    }
  }

  @Override
  public void close() {
    spark.removeSparkListener(this);
    spark.clearJobGroup();
  }
}
