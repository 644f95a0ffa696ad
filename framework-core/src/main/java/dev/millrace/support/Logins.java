package dev.millrace.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;

/** Which folders are reached as which user. It travels to the executors in Hadoop's settings. */
public final class Logins {
  private static final String KEY = "millrace.login.";

  private Logins() {}

  /** The settings with one more login, for the paths that match a regular expression. */
  static Configuration with(Configuration hadoop, Login login, String paths) {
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

  static Optional<Login> of(Path path, Configuration hadoop) {
    return settings(hadoop).values().stream()
        .map(
            entry ->
                Arrays.stream(entry.split(" ", -1))
                    .map(it -> URLDecoder.decode(it, UTF_8))
                    .toList())
        .filter(parts -> path.toString().matches(parts.get(0)))
        .map(parts -> new Login(parts.get(1), parts.get(2)))
        .reduce((earlier, later) -> later);
  }

  /** Options that make Spark's writers reach a folder with its login, if it has one. */
  static Map<String, String> writeOptions(Path folder, Configuration hadoop) {
    if (of(folder, hadoop).isEmpty()) {
      return Map.of();
    }
    String type = typeKey(folder.toUri());
    Map<String, String> options = settings(hadoop);
    options.put(type, AsUser.class.getName());
    options.put(type + ".disable.cache", "true");
    options.put(KEY + type, hadoop.get(type, ""));
    return options;
  }

  private static String typeKey(URI folder) {
    return "fs." + folder.getScheme() + ".impl";
  }

  /** Stands in for a scheme's own file system, which it opens with the login. */
  public static final class AsUser extends FilterFileSystem {
    @Override
    public void initialize(URI folder, Configuration hadoop) throws IOException {
      String type = typeKey(folder);
      Configuration plain = new Configuration(hadoop);
      plain.unset(type);
      plain.unset(type + ".disable.cache");
      Optional.ofNullable(hadoop.get(KEY + type))
          .filter(it -> !it.isEmpty())
          .ifPresent(own -> plain.set(type, own));
      fs = new Storage(plain).of(new Path(folder));
      super.initialize(folder, hadoop);
    }

    @Override
    public void close() {
      // Hadoop's cache owns the file system underneath.
    }
  }
}
