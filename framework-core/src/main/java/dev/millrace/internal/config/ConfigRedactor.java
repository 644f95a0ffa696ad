package dev.millrace.internal.config;

import static java.util.stream.Collectors.joining;

import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigUtil;
import com.typesafe.config.ConfigValue;
import dev.millrace.support.text.SecretRedactor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A resolved config as text, with stars for each secret: the values of the keys that are declared
 * or named as secrets, and the same values wherever else they stand. Comments are left out.
 */
final class ConfigRedactor {
  private static final String STARS = "***";
  private static final int SHORTEST = 4;

  private final Set<String> secrets =
      new TreeSet<>(
          Comparator.comparingInt(String::length)
              .reversed()
              .thenComparing(Comparator.naturalOrder()));
  private final List<String> hidden = new ArrayList<>();
  private final IdentityHashMap<ConfigValue, Boolean> isSecret = new IdentityHashMap<>();

  private ConfigRedactor() {}

  /** The block has been read. The outside values are the arguments and the environment. */
  static String of(StrictConfigBlock block, Map<String, String> outside) {
    ConfigRedactor redaction = new ConfigRedactor();
    outside.forEach(
        (name, value) -> {
          if (SecretRedactor.isSecret(name, "") && !name.matches("(OLD)?PWD")) {
            redaction.secrets.add(value);
          }
        });
    redaction.declared(block);
    redaction.gather("", block.values(), false);
    block.values().entrySet().stream()
        .filter(it -> !block.asked().containsKey(it.getKey()))
        .forEach(it -> redaction.parts(it.getValue().unwrapped()));
    return redaction.fields(block.values(), "");
  }

  /** The values of the keys whose names leave no doubt. */
  static Stream<String> passwords(String key, ConfigValue value) {
    if (value instanceof ConfigObject block) {
      return block.entrySet().stream().flatMap(it -> passwords(it.getKey(), it.getValue()));
    }
    if (value instanceof ConfigList list) {
      return list.stream().flatMap(item -> passwords("", item));
    }
    return key.matches("(?i).*(passw(or)?d|pwd|secret|token|api.?key)")
        ? Stream.of(String.valueOf(value.unwrapped()))
        : Stream.empty();
  }

  private void declared(StrictConfigBlock block) {
    block
        .values()
        .forEach(
            (key, value) ->
                Optional.ofNullable(block.asked().get(key))
                    .ifPresent(option -> isSecret.put(value, option.isSecret())));
    Stream.concat(block.children().values().stream(), block.nested().stream())
        .forEach(this::declared);
  }

  private void gather(String key, ConfigValue value, boolean within) {
    boolean secret =
        within
            || isSecret.getOrDefault(
                value, !(value instanceof ConfigObject) && SecretRedactor.isSecret(key, ""));
    if (value instanceof ConfigObject block) {
      block.forEach((name, inner) -> gather(name, inner, secret));
    } else if (value instanceof ConfigList list) {
      list.forEach(item -> gather("", item, secret));
    } else if (secret) {
      String text = String.valueOf(value.unwrapped());
      isSecret.put(value, true);
      hidden.add(text);
      // Not all in a secret block is secret enough to hide its like elsewhere.
      if (!within || SecretRedactor.isSecret(key, text)) {
        secrets.add(text);
      }
    }
  }

  /** What is there only to be substituted may be a part of a secret. */
  private void parts(@Nullable Object value) {
    if (value instanceof Map<?, ?> block) {
      block.values().forEach(this::parts);
    } else if (value instanceof List<?> list) {
      list.forEach(this::parts);
    } else if (String.valueOf(value).length() >= SHORTEST
        && hidden.stream().anyMatch(it -> it.contains(String.valueOf(value)))) {
      secrets.add(String.valueOf(value));
    }
  }

  private String fields(ConfigObject block, String indent) {
    return block.entrySet().stream()
        .sorted(
            Comparator.<Map.Entry<String, ConfigValue>>comparingInt(
                    it -> it.getValue().origin().lineNumber())
                .thenComparing(Map.Entry::getKey))
        .map(
            it ->
                indent
                    + ConfigUtil.joinPath(it.getKey())
                    + (it.getValue() instanceof ConfigObject ? " " : " = ")
                    + text(it.getValue(), indent)
                    + "\n")
        .collect(joining());
  }

  private String text(ConfigValue value, String indent) {
    if (value instanceof ConfigObject block) {
      return "{\n" + fields(block, indent + "  ") + indent + "}";
    }
    if (value instanceof ConfigList list) {
      return list.stream().anyMatch(ConfigObject.class::isInstance)
          ? list.stream()
              .map(item -> indent + "  " + text(item, indent + "  ") + "\n")
              .collect(joining("", "[\n", indent + "]"))
          : list.stream().map(item -> text(item, indent)).collect(joining(", ", "[", "]"));
    }
    String text = String.valueOf(value.unwrapped());
    if (isSecret.getOrDefault(value, false) || secrets.contains(text)) {
      return STARS;
    }
    for (String secret :
        Stream.concat(secrets.stream(), SecretRedactor.inJson(text).stream())
            .filter(it -> it.length() >= SHORTEST)
            .toList()) {
      text = text.replace(secret, STARS);
    }
    text =
        SecretRedactor.hide(text)
            .replaceAll("(?i)\\b(bearer|basic) [\\w.~+/=-]{8,}", "$1 " + STARS);
    return text.matches("[\\w.()%/-]+")
        ? text
        : text.contains("\n") ? "\"\"\"" + text + "\"\"\"" : ConfigUtil.quoteString(text);
  }
}
