package dev.millrace.support.functions;

import dev.millrace.spi.VariableFunction;
import java.time.ZonedDateTime;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * {@code begin,end,text}: from 0, with the end excluded. A negative position counts from the end.
 */
public final class SubStrVariableFunction implements VariableFunction {
  private static final Pattern FORM =
      Pattern.compile("(?s)\\s*(-?[0-9]{1,9})\\s*,\\s*(-?[0-9]{1,9})?\\s*,(.*)");

  @Override
  public String name() {
    return "SubStr";
  }

  @Override
  public String apply(String argument, ZonedDateTime time) {
    Matcher parts = FORM.matcher(argument);
    if (!parts.matches()) {
      throw new IllegalArgumentException("expected begin,end,text as in {{SubStr 0,4,{{day}}}}");
    }
    int[] characters = parts.group(3).codePoints().toArray();
    int begin = position(parts.group(1), characters.length);
    int end =
        parts.group(2) == null ? characters.length : position(parts.group(2), characters.length);
    return new String(characters, begin, Math.max(0, end - begin));
  }

  private static int position(String text, int length) {
    int given = Integer.parseInt(text);
    return given < 0 ? Math.max(0, length + given) : Math.min(length, given);
  }
}
