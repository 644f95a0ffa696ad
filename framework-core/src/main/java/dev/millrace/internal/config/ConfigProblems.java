package dev.millrace.internal.config;

import com.typesafe.config.ConfigOrigin;
import dev.millrace.InvalidConfigException;
import dev.millrace.support.classes.UserSuppliedClass;
import java.io.File;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gathers all that is wrong with a config, to report it once. */
final class ConfigProblems {
  private record Entry(String file, int line, String text) {
    @Override
    public String toString() {
      return file + (line > 0 ? ":" + line : "") + ": " + text + (text.endsWith("?") ? "" : ".");
    }
  }

  private final Set<Entry> entries = new LinkedHashSet<>();
  private boolean classesMatter = true;

  void add(ConfigOrigin origin, String text) {
    String file = origin.filename() != null ? origin.filename() : origin.resource();
    int line = origin.lineNumber();
    if (file == null) {
      // A value that was joined from several places has only a description.
      Matcher named =
          Pattern.compile("([^/,\\s]+\\.conf)(?:[^,]*?: ([0-9]{1,9}))?")
              .matcher(origin.description());
      boolean found = named.find();
      file = found ? named.group(1) : origin.description();
      line = found && named.group(2) != null ? Integer.parseInt(named.group(2)) : line;
    }
    add(new File(file).getName(), line, text);
  }

  void add(String file, int line, String text) {
    entries.add(new Entry(file, line, text));
  }

  void overlookMissingClasses() {
    classesMatter = false;
  }

  boolean matters(IllegalArgumentException problem) {
    return classesMatter || !(problem instanceof UserSuppliedClass.Missing);
  }

  int count() {
    return entries.size();
  }

  void throwIfAny() {
    if (!entries.isEmpty()) {
      throw new InvalidConfigException(
          entries.stream()
              .sorted(Comparator.comparing(Entry::file).thenComparingInt(Entry::line))
              .map(Entry::toString)
              .toList());
    }
  }
}
