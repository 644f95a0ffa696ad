package dev.millrace;

import java.nio.file.Path;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;

/** Code that runs once, before the first run. Name it in {@code applicationStartupClass}. */
public interface ApplicationStartup {
  /** Prepares the application, for example by registering functions with Spark. */
  void init(Context context) throws Exception;

  /** What the application was started with. */
  interface Context {
    /** The environment's name, in lower case. */
    String environment();

    /** The config folder; none when the files come from the classpath. */
    Optional<Path> configDir();

    /** The namespace of the application's state. */
    String persistSchema();

    /** The session that the runs will use. Asking for it starts Spark. */
    SparkSession spark();
  }
}
