package dev.millrace.support.text;

import java.util.regex.Pattern;

/** Keeps text in a CSV file from being run by a spreadsheet. */
public final class SpreadsheetFormulaEscaper {
  /** Starts like a formula, unless all of it could be a number or a phone number. */
  private static final Pattern FORMULA =
      Pattern.compile("(?s)[\\t\\r]|\\s*+(?:[=@]|[-+](?![\\d\\s.,()/%-]*+(?:[eE][-+]?\\d++)?$))");

  private SpreadsheetFormulaEscaper() {}

  /** The text, with a leading apostrophe if it needs one. */
  public static String escape(String text) {
    return FORMULA.matcher(text).lookingAt() ? "'" + text : text;
  }
}
