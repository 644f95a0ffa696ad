package dev.millrace.cli;

import dev.millrace.support.text.ScriptOutputJsonFormatter;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.regex.Pattern;

/**
 * Where a command prints.
 *
 * @param interactive whether a person is watching, so that progress is worth showing
 */
public record Terminal(PrintWriter out, PrintWriter err, boolean interactive) {
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\\n]]");

  /** File names and column names come from outside, and must not steer the terminal. */
  static String harmless(String text) {
    return CONTROL
        .matcher(text)
        .replaceAll(control -> "\\\\x%02x".formatted((int) control.group().charAt(0)));
  }

  void print(String text) {
    out.println(harmless(text));
  }

  void json(Object value) {
    out.println(
        CONTROL
            .matcher(ScriptOutputJsonFormatter.of(value).toPrettyString())
            .replaceAll(control -> "\\\\u%04x".formatted((int) control.group().charAt(0))));
  }

  /** One that prints only complaints. */
  Terminal withoutOutput() {
    return new Terminal(new PrintWriter(Writer.nullWriter()), err, false);
  }

  /** A line of progress that stays, where a person is watching. */
  void progress(String text) {
    if (interactive) {
      print(text);
    }
  }

  void complain(String text) {
    err.println(harmless(text));
  }
}
