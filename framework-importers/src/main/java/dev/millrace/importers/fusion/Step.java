package dev.millrace.importers.fusion;

import dev.millrace.importers.Conf;
import dev.millrace.support.yaml.Entry;
import dev.millrace.support.yaml.Keys;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/**
 * One task of Fusion's, and the block that it becomes.
 *
 * @param defaults those of the variables that are filled in when the config is loaded
 */
record Step(String name, Keys keys, Conf conf, Conf defaults) {
  /** Carries keys over as "theirs" or "theirs:ours". */
  Step keep(String... names) {
    for (String pair : names) {
      keys.take(StringUtils.substringBefore(pair, ":"))
          .ifPresent(entry -> conf.set(pair.substring(pair.indexOf(':') + 1), value(entry)));
    }
    return this;
  }

  /** Carries over a key that must be there, and whose variables are filled in in each run. */
  Step fill(String key) {
    keys.require(key).ifPresent(entry -> conf.set(key, Expansion.atRun(entry)));
    return this;
  }

  Step set(String key, Object value) {
    conf.set(key, value);
    return this;
  }

  /** Takes a key that Millrace has no use for, and says why. */
  Step needless(String key, String why) {
    keys.take(key).ifPresent(entry -> entry.note(why));
    return this;
  }

  /** Takes a key if its value is one that needs no setting, and refuses any other. */
  Step only(String key, String value, String remedy) {
    keys.take(key)
        .filter(entry -> !entry.text().equals(value))
        .ifPresent(entry -> entry.refuse("this value has no equivalent. " + remedy));
    return this;
  }

  /** The keys with a prefix, as a block without it. */
  Conf block(String prefix) {
    Conf block = new Conf();
    keys.takeAll(prefix)
        .forEach(entry -> block.set(entry.key().substring(prefix.length()), value(entry)));
    return block;
  }

  Object value(Entry entry) {
    return Expansion.atLoad(entry, defaults);
  }

  /** Names that are separated by commas, or are a list. */
  static List<String> names(Entry entry) {
    return entry.items().stream()
        .flatMap(item -> Arrays.stream(item.text().split(",", -1)))
        .map(String::strip)
        .filter(it -> !it.isEmpty())
        .toList();
  }
}
