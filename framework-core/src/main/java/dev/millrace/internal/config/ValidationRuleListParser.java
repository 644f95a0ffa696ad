package dev.millrace.internal.config;

import static java.util.Objects.requireNonNullElse;

import com.typesafe.config.ConfigValue;
import dev.millrace.spi.ConfigValues;
import dev.millrace.support.text.NameSuggestions;
import dev.millrace.validation.ColumnValidationRule;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * Reads a list of rules such as {@code [notNull, oneOf(a, b)]}, which HOCON splits at each comma.
 */
final class ValidationRuleListParser {
  private static final Pattern CALL = Pattern.compile("(?s)(\\w+)\\s*(?:\\((.*)\\))?");

  private ValidationRuleListParser() {}

  /** The items of the list, with those of one call together again. */
  static List<List<String>> group(ConfigValue list) {
    List<List<String>> calls = new ArrayList<>();
    List<String> call = new ArrayList<>();
    int depth = 0;
    for (ConfigValue item : ConfigValues.items(list)) {
      String text = ConfigValues.text(item);
      call.add(text);
      depth += StringUtils.countMatches(text, '(') - StringUtils.countMatches(text, ')');
      // A regular expression need not balance its brackets.
      if (depth <= 0 || (isRegex(call.get(0)) && text.endsWith(")"))) {
        calls.add(List.copyOf(call));
        call.clear();
        depth = 0;
      }
    }
    if (!call.isEmpty()) {
      calls.add(call);
    }
    return calls;
  }

  /** Throws IllegalArgumentException unless the items are one call of a known rule. */
  static ColumnValidationRule parse(String column, List<String> items) {
    Matcher call = CALL.matcher(String.join("\0", items).strip());
    if (!call.matches()) {
      throw new IllegalArgumentException(
          "\"%s\" is not a rule. Write it like maxLength(30), and close each bracket"
              .formatted(String.join(", ", items)));
    }
    ColumnValidationRule.Kind kind = kind(call.group(1));
    String inside = requireNonNullElse(call.group(2), "");
    if (inside.isEmpty()) {
      return new ColumnValidationRule(column, kind, List.of());
    }
    if (kind == ColumnValidationRule.Kind.MATCHES) {
      return new ColumnValidationRule(column, kind, List.of(unquote(inside.replace('\0', ','))));
    }
    // HOCON has split the arguments already, unless the whole call was in quotes.
    String separator = items.size() > 1 ? "\0" : ",(?=(?:[^']*'[^']*')*[^']*$)";
    return new ColumnValidationRule(
        column,
        kind,
        Arrays.stream(inside.split(separator, -1)).map(text -> unquote(text.strip())).toList());
  }

  private static ColumnValidationRule.Kind kind(String name) {
    String ours = TrapeziumTranslator.ruleName(name);
    List<ColumnValidationRule.Kind> kinds = List.of(ColumnValidationRule.Kind.values());
    return kinds.stream()
        .filter(kind -> kind.label().equalsIgnoreCase(ours))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "there is no rule \"%s\". %s"
                        .formatted(
                            name,
                            NameSuggestions.suggest(
                                name,
                                kinds.stream().map(ColumnValidationRule.Kind::label).toList()))));
  }

  private static boolean isRegex(String start) {
    return start.toLowerCase(Locale.ROOT).startsWith("matches(");
  }

  private static String unquote(String text) {
    return text.replaceAll("(?s)^(['\"])(.*)\\1$", "$2");
  }
}
