package dev.millrace.importers.translation;

import static java.util.stream.Collectors.joining;

import com.typesafe.config.ConfigUtil;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** A block of HOCON that keeps the order of its keys. */
public final class HoconBuilder {
  private static final Pattern BARE = Pattern.compile("[A-Za-z_][\\w-]*|0|[1-9][0-9]{0,8}(ms)?");

  private final Map<String, Object> values = new LinkedHashMap<>();

  /** HOCON as it is to be written, such as a substitution. */
  public record Raw(String text) {}

  /** Takes text, a boolean, {@link Raw}, a Conf, or a list of those. */
  public HoconBuilder set(String key, Object value) {
    values.put(key, value);
    return this;
  }

  public void remove(String key) {
    values.remove(key);
  }

  public HoconBuilder setAll(HoconBuilder other) {
    values.putAll(other.values);
    return this;
  }

  /** A block or list is left out if it is empty. */
  public HoconBuilder setIfAny(String key, Object value) {
    boolean empty =
        value instanceof HoconBuilder block ? block.isEmpty() : ((List<?>) value).isEmpty();
    return empty ? this : set(key, value);
  }

  /** Those of its keys that a substitution in another block reads. */
  public HoconBuilder usedIn(HoconBuilder other) {
    String text = other.render("");
    HoconBuilder used = new HoconBuilder();
    values.entrySet().stream()
        .filter(it -> text.contains("${" + it.getKey() + "}"))
        .forEach(it -> used.set(it.getKey(), it.getValue()));
    return used;
  }

  public Optional<Object> get(String key) {
    return Optional.ofNullable(values.get(key));
  }

  public boolean isEmpty() {
    return values.isEmpty();
  }

  /** A text as one value. */
  public static String quote(String text) {
    if (BARE.matcher(text).matches() && !text.matches("(null|include|true.|false.).*")) {
      return text;
    }
    boolean verbatim =
        StringUtils.containsAny(text, '\n', '"')
            && !text.contains("\"\"\"")
            && !text.startsWith("\"")
            && !text.contains("\r");
    return verbatim ? "\"\"\"" + text + "\"\"\"" : ConfigUtil.quoteString(text);
  }

  String render(String indent) {
    return values.entrySet().stream()
        .map(
            it ->
                indent
                    + (BARE.matcher(it.getKey()).matches()
                        ? it.getKey()
                        : ConfigUtil.quoteString(it.getKey()))
                    + (it.getValue() instanceof HoconBuilder ? " " : " = ")
                    + render(it.getValue(), indent)
                    + "\n")
        .collect(joining(indent.isEmpty() ? "\n" : ""));
  }

  private static String render(Object value, String indent) {
    if (value instanceof HoconBuilder block) {
      return "{\n" + block.render(indent + "  ") + indent + "}";
    }
    if (value instanceof List<?> list) {
      return list.stream().anyMatch(HoconBuilder.class::isInstance)
          ? list.stream()
              .map(item -> indent + "  " + render(item, indent + "  ") + "\n")
              .collect(joining("", "[\n", indent + "]"))
          : list.stream().map(item -> render(item, indent)).collect(joining(", ", "[", "]"));
    }
    return value instanceof Raw raw ? raw.text() : quote(value.toString());
  }
}
