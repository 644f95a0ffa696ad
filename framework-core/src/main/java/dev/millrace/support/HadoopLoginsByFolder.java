package dev.millrace.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Which folders are reached as which user. It travels to the executors in Hadoop's settings. */
public final class HadoopLoginsByFolder {
  private static final String KEY = "millrace.login.";

  private HadoopLoginsByFolder() {}

  /** The settings with one more login, for the paths that match a regular expression. */
  static Configuration with(Configuration hadoop, HadoopLogin login, String paths) {
    Configuration more = new Configuration(hadoop);
    more.set(
        KEY + settings(hadoop).size(),
        Stream.of(paths, login.user(), login.keytab())
            .map(it -> URLEncoder.encode(it, UTF_8))
            .collect(joining(" ", "", " .")));
    return more;
  }

  /** Those of the settings that hold logins. */
  public static Map<String, String> settings(Configuration hadoop) {
    Map<String, String> found = new TreeMap<>();
    for (int i = 0; hadoop.getRaw(KEY + i) != null; i++) {
      found.put(KEY + i, hadoop.getRaw(KEY + i));
    }
    return found;
  }

  static Optional<HadoopLogin> of(Path path, Configuration hadoop) {
    return settings(hadoop).values().stream()
        .map(
            entry ->
                Arrays.stream(entry.split(" ", -1))
                    .map(it -> URLDecoder.decode(it, UTF_8))
                    .toList())
        .filter(parts -> path.toString().matches(parts.get(0)))
        .map(parts -> new HadoopLogin(parts.get(1), parts.get(2)))
        .reduce((earlier, later) -> later);
  }
}
