package dev.millrace.support;

import dev.millrace.MillraceException;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;

/**
 * Checks that executors see the same local folder as the driver. An executor on a host without the
 * shared mount would write its rows to that host's own disk, where nobody finds them.
 */
public final class ExecutorFolderAccessCheck {
  /** The Hadoop setting that names a folder which the driver has created. */
  static final String CREATED_BY_DRIVER = "millrace.createdByDriver";

  private static final int TASKS_PER_CORE = 2;

  private ExecutorFolderAccessCheck() {}

  /** On a cluster, creates a folder if it is local, and throws unless the executors see it. */
  public static void createForExecutors(SparkSession spark, Path folder) {
    if (Storage.isLocal(folder) && !spark.sparkContext().isLocal()) {
      String path = Storage.absolute(folder);
      try {
        FileUtils.forceMkdir(new File(path));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      int tasks = TASKS_PER_CORE * spark.sparkContext().defaultParallelism();
      // A task that threw would be tried again, and might then pass on another executor.
      List<String> problems =
          JavaSparkContext.fromSparkContext(spark.sparkContext())
              .parallelize(Collections.nCopies(tasks, path), tasks)
              .flatMap(it -> problemHere(it).stream().iterator())
              .collect();
      if (!problems.isEmpty()) {
        throw new MillraceException(problems.get(0));
      }
    }
  }

  /** Throws if this process is an executor that does not see the driver's folder. */
  static void requireHere(String folder) {
    Optional<String> problem = problemHere(folder);
    if (problem.isPresent()) {
      throw new MillraceException(problem.get());
    }
  }

  private static Optional<String> problemHere(String folder) {
    SparkEnv process = SparkEnv.get();
    if (process == null || process.executorId().equals("driver") || new File(folder).exists()) {
      return Optional.empty();
    }
    return Optional.of(
        "Executor %s on %s does not see the driver's folder %s, so its rows would be lost. Mount that folder on every machine, or move it to a shared file system such as HDFS: set the output's path, or stateDir for an output to a server."
            .formatted(
                process.executorId(),
                process.blockManager().blockManagerId().host(),
                folder.replaceFirst("/(_millrace|_delta_log)(/.*)?$", "")));
  }
}
