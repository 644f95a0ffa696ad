package dev.millrace.support;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A text whose placeholders have been evaluated and set aside. Whoever knows its syntax can then
 * take it apart, and quote each value as its place demands.
 */
public final class Template {
  private static final Pattern PLACEHOLDER =
      Pattern.compile("\\{\\{\\s*([A-Za-z_][\\w.-]*?)\\s*(?::-(.*?))?}}");
  private static final Pattern MARK = Pattern.compile("\uE000([0-9]+)\uE001");

  private final List<String> values = new ArrayList<>();
  private final String marked;

  /** Throws IllegalArgumentException for a variable that has no value. */
  public Template(String text, Map<String, String> variables) {
    this.marked =
        PLACEHOLDER
            .matcher(text)
            .replaceAll(
                match -> {
                  String value = variables.getOrDefault(match.group(1), match.group(2));
                  if (value == null) {
                    throw new IllegalArgumentException(
                        "%s has no value. Give %s=VALUE, or a default as in {{%2$s:-default}}"
                            .formatted(match.group(), match.group(1)));
                  }
                  values.add(value);
                  return "\uE000" + (values.size() - 1) + "\uE001";
                });
  }

  /** The variables that a text reads. */
  public static Set<String> namesIn(String text) {
    return PLACEHOLDER
        .matcher(text)
        .results()
        .map(match -> match.group(1))
        .collect(Collectors.toSet());
  }

  /** The text, with a mark that means nothing in any syntax for each value. */
  public String marked() {
    return marked;
  }

  /** A part of {@link #marked}, with its values. */
  public String fill(String part, UnaryOperator<String> quote) {
    return MARK.matcher(part)
        .replaceAll(
            mark ->
                Matcher.quoteReplacement(quote.apply(values.get(Integer.parseInt(mark.group(1))))));
  }

  /** The whole text, with its values. */
  public String fill(UnaryOperator<String> quote) {
    return fill(marked, quote);
  }
}
