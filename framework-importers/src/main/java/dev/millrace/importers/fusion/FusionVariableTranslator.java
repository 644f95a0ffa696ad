package dev.millrace.importers.fusion;

import static java.util.stream.Collectors.joining;

import com.typesafe.config.ConfigUtil;
import dev.millrace.importers.translation.HoconBuilder;
import dev.millrace.readers.yaml.YamlKeyValueWithLine;
import dev.millrace.spi.VariableTemplate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Translates Fusion's {@code ${x}}, {@code ${x:-default}} and {@code $(Command argument)}. */
final class FusionVariableTranslator {
  private static final int DEEPEST = 10;
  private static final Pattern VARIABLE = Pattern.compile("(?s)([A-Za-z_][\\w.-]*?)(?::-(.*))?");
  private static final Pattern CALL =
      Pattern.compile("(?s)\\s*(?:[\\w.]+\\.)?(DateTime|SubStr)\\s+(.*)");
  private static final Pattern SET_MONTH = Pattern.compile("@([0-9]{1,2})M");

  private final YamlKeyValueWithLine entry;
  private final String text;
  private int at;

  /** Literal text; or with an opening bracket, what stands in the brackets. */
  private record Part(char bracket, String text) {}

  private FusionVariableTranslator(YamlKeyValueWithLine entry) {
    this.entry = entry;
    this.text = entry.text();
  }

  /** For a key that is filled in in each run. */
  static String atRun(YamlKeyValueWithLine entry) {
    FusionVariableTranslator expansion = new FusionVariableTranslator(entry);
    return expansion.template(expansion.parts('\0', 0));
  }

  /**
   * For any other key. The defaults become keys at the top of the file, which arguments override.
   */
  static Object atLoad(YamlKeyValueWithLine entry, HoconBuilder defaults) {
    List<Part> parts = new FusionVariableTranslator(entry).parts('\0', 0);
    if (parts.stream().allMatch(part -> part.bracket() == '\0')) {
      return parts.stream().map(Part::text).collect(joining());
    }
    return new HoconBuilder.Raw(
        parts.stream()
            .map(
                part -> {
                  Matcher variable = VARIABLE.matcher(part.text());
                  if (part.bracket() == '\0') {
                    return ConfigUtil.quoteString(part.text());
                  }
                  if (part.bracket() == '(' || !variable.matches() || part.text().contains("{{")) {
                    entry.refuse(
                        "this key is fixed when the config is loaded, so it takes no command and no"
                            + " nested variable. Give it as a plain ${name}");
                    return "";
                  }
                  String fallback = variable.group(2);
                  if (fallback != null
                      && (variable.group(1).contains(".")
                          || !defaults.get(variable.group(1)).orElse(fallback).equals(fallback))) {
                    entry.refuse(
                        "a variable with a default here needs a name without a dot, and the same"
                            + " default everywhere. Rename it");
                  }
                  Optional.ofNullable(fallback)
                      .ifPresent(it -> defaults.set(variable.group(1), it));
                  return "${" + variable.group(1) + "}";
                })
            .collect(joining()));
  }

  private List<Part> parts(char closing, int depth) {
    List<Part> parts = new ArrayList<>();
    StringBuilder literal = new StringBuilder();
    while (at < text.length() && text.charAt(at) != closing) {
      char next = at + 1 < text.length() ? text.charAt(at + 1) : 'x';
      if (text.charAt(at) == '$' && (next == '{' || next == '(') && depth < DEEPEST) {
        flush(literal, parts);
        at += 2;
        parts.add(new Part(next, template(parts(next == '{' ? '}' : ')', depth + 1))));
        if (at++ >= text.length()) {
          entry.refuse("a $" + next + " is not closed. Close it");
        }
      } else {
        at += text.charAt(at) == '\\' && !Character.isLetterOrDigit(next) ? 1 : 0;
        literal.append(text.charAt(at++));
      }
    }
    flush(literal, parts);
    return parts;
  }

  private void flush(StringBuilder literal, List<Part> parts) {
    if (!VariableTemplate.namesIn(literal.toString()).isEmpty() || literal.indexOf("${") >= 0) {
      entry.refuse(
          "Millrace would take its {{ or ${ for a variable. Pass that text as an argument");
    }
    if (!literal.isEmpty()) {
      parts.add(new Part('\0', literal.toString()));
    }
    literal.setLength(0);
  }

  private String template(List<Part> parts) {
    return parts.stream()
        .map(
            part ->
                part.bracket() == '\0'
                    ? part.text()
                    : "{{"
                        + (part.bracket() == '{' ? variable(part.text()) : call(part.text()))
                        + "}}")
        .collect(joining());
  }

  private String variable(String inside) {
    if (!VARIABLE.matcher(inside).matches()) {
      entry.refuse("${" + inside + "} has no plain name. Name the variable directly");
    }
    return inside;
  }

  private String call(String inside) {
    Matcher call = CALL.matcher(inside);
    if (!call.matches()) {
      entry.refuse(
          "only the commands DateTime and SubStr are known. Write this one as a VariableFunction");
      return "";
    }
    // Fusion counts months from 0.
    return call.group(1)
        + " "
        + (call.group(1).equals("SubStr")
            ? call.group(2)
            : SET_MONTH
                .matcher(call.group(2))
                .replaceAll(it -> "@" + (Integer.parseInt(it.group(1)) + 1) + "M"));
  }
}
