package dev.millrace;

import com.typesafe.config.Config;
import java.time.Instant;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** What a transaction knows of the run. Id, time and variables stay when a run is tried again. */
public interface RunContext {
  /** The session that all of the run's datasets belong to. */
  SparkSession spark();

  /** The run's number in its workflow, counted from 1. */
  long id();

  /** The time for which the run was scheduled, or the one given with {@code --time}. */
  Instant time();

  /** Counts from 1, and rises each time that the same run is tried again. */
  int attempt();

  /** The transaction's own {@code params} block. */
  Config params();

  /** The {@code name=value} arguments, with {@code run.id} and {@code run.time}. */
  Map<String, String> variables();
}
