package dev.millrace.importers.fusion;

import dev.millrace.importers.translation.HoconBuilder;
import dev.millrace.readers.yaml.StrictYamlBlockReader;
import dev.millrace.readers.yaml.YamlKeyValueWithLine;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/**
 * One task of Fusion's, and the block that it becomes.
 *
 * @param defaults those of the variables that are filled in when the config is loaded
 */
record ImportedFusionTask(
    String name, StrictYamlBlockReader keys, HoconBuilder conf, HoconBuilder defaults) {
  /** Carries keys over as "theirs" or "theirs:ours". */
  ImportedFusionTask keep(String... names) {
    for (String pair : names) {
      keys.take(StringUtils.substringBefore(pair, ":"))
          .ifPresent(entry -> conf.set(pair.substring(pair.indexOf(':') + 1), value(entry)));
    }
    return this;
  }

  /** Carries over a key that must be there, and whose variables are filled in in each run. */
  ImportedFusionTask fill(String key) {
    keys.require(key).ifPresent(entry -> conf.set(key, FusionVariableTranslator.atRun(entry)));
    return this;
  }

  ImportedFusionTask set(String key, Object value) {
    conf.set(key, value);
    return this;
  }

  /** Takes a key that Millrace has no use for, and says why. */
  ImportedFusionTask needless(String key, String why) {
    keys.take(key).ifPresent(entry -> entry.note(why));
    return this;
  }

  /** Takes a key if its value is one that needs no setting, and refuses any other. */
  ImportedFusionTask only(String key, String value, String remedy) {
    keys.take(key)
        .filter(entry -> !entry.text().equals(value))
        .ifPresent(entry -> entry.refuse("this value has no equivalent. " + remedy));
    return this;
  }

  /** The keys with a prefix, as a block without it. */
  HoconBuilder block(String prefix) {
    HoconBuilder block = new HoconBuilder();
    keys.takeAll(prefix)
        .forEach(entry -> block.set(entry.key().substring(prefix.length()), value(entry)));
    return block;
  }

  Object value(YamlKeyValueWithLine entry) {
    return FusionVariableTranslator.atLoad(entry, defaults);
  }

  /** Names that are separated by commas, or are a list. */
  static List<String> names(YamlKeyValueWithLine entry) {
    return entry.items().stream()
        .flatMap(item -> Arrays.stream(item.text().split(",", -1)))
        .map(String::strip)
        .filter(it -> !it.isEmpty())
        .toList();
  }
}
