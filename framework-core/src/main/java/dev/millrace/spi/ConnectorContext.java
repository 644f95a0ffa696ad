package dev.millrace.spi;

import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;

/**
 * Where a source or an output that talks to a server stands in its application.
 *
 * @param owner its namespace, workflow and name, joined by dots: the same in every run
 * @param zone the application's time zone
 * @param defaults the app config's block for its format, such as {@code kafkaConf}
 * @param hadoopConf the app config's settings for Hadoop
 * @param path for a format that has a folder: given the key's help, it reads {@code path} as for
 *     files. It gives none after a problem.
 */
public record ConnectorContext(
    String owner,
    ZoneId zone,
    Map<String, String> defaults,
    Map<String, String> hadoopConf,
    Function<String, Optional<String>> path) {
  /** The source's or output's own name. */
  public String name() {
    return owner.substring(owner.lastIndexOf('.') + 1);
  }

  /** Hadoop's settings, with the app config's. */
  public Configuration hadoop() {
    Configuration hadoop = new Configuration();
    hadoopConf.forEach(hadoop::set);
    return hadoop;
  }

  /** Leaves out the settings, which may hold secrets. */
  @Override
  public String toString() {
    return owner;
  }
}
