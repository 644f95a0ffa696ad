package dev.millrace.spi;

import java.time.ZoneId;
import java.util.Map;

/**
 * Where a source or an output that talks to a server stands in its application.
 *
 * @param owner its namespace, workflow and name, joined by dots: the same in every run
 * @param zone the application's time zone
 * @param defaults the app config's block for its format, such as {@code kafkaConf}
 * @param hadoopConf the app config's settings for Hadoop
 */
public record Site(
    String owner, ZoneId zone, Map<String, String> defaults, Map<String, String> hadoopConf) {
  /** Leaves out the settings, which may hold secrets. */
  @Override
  public String toString() {
    return owner;
  }
}
