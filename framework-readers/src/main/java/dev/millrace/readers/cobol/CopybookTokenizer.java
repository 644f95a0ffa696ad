package dev.millrace.readers.cobol;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The words of a copybook, without its comments and margins. A full stop that ends an entry is a
 * word.
 */
final class CopybookTokenizer {
  private static final int INDICATOR = 6;
  private static final int RIGHT_MARGIN = 72;
  private static final Pattern LEVEL_IN_MARGIN =
      Pattern.compile("(?= {0,5}[0-9]) *[0-9]{1,2}\\s+[A-Za-z].*");
  private static final Pattern WORD =
      Pattern.compile(
          "\\*>.*|[A-Za-z]?(?:'[^']*+'?|\"[^\"]*+\"?)|\\.(?=\\s|$)|(?:[^\\s.,;]|[.,;](?=\\S))++");

  private final List<Token> tokens = new ArrayList<>();
  private int next;

  /** Which columns of a line count. */
  enum Margins {
    /** Columns 7 to 72. */
    STANDARD,
    /** From column 7 on. */
    LONG,
    /** All. */
    FREE
  }

  private record Token(String text, int line) {}

  /**
   * With no margins given, they are the standard ones unless a level number stands in the left one.
   */
  CopybookTokenizer(String copybook, Optional<Margins> given) {
    List<String> lines = copybook.replace("\u001a", "").lines().toList();
    Margins margins =
        given.orElse(
            lines.stream().anyMatch(LEVEL_IN_MARGIN.asMatchPredicate())
                ? Margins.FREE
                : Margins.STANDARD);
    for (int i = 0; i < lines.size(); i++) {
      String code = code(lines.get(i), margins);
      // A continuation line goes on with a literal, and no literal matters to a layout.
      boolean continues = margins != Margins.FREE && code.startsWith("-");
      if (continues && !code.substring(1).strip().matches("['\"].*")) {
        throw fault(i + 1, "a word is continued from the line before. Join the two");
      }
      if (!code.strip().matches("(?i)[*/].*|eject\\.?|skip[123]\\.?")) {
        Matcher words = WORD.matcher(continues ? code.substring(1) : code);
        while (words.find() && !words.group().startsWith("*>")) {
          tokens.add(new Token(words.group().toUpperCase(Locale.ROOT), i + 1));
        }
      }
    }
  }

  static IllegalArgumentException fault(int line, String problem) {
    return new IllegalArgumentException("line " + line + " of the copybook: " + problem);
  }

  boolean hasNext() {
    return next < tokens.size();
  }

  /** The next word, which stays the next; at the end a full stop. */
  String peek() {
    return hasNext() ? tokens.get(next).text() : ".";
  }

  String take() {
    String word = peek();
    next++;
    return word;
  }

  /** Passes over the next word if it is one of these, and says whether it was. */
  boolean skip(String... words) {
    boolean found = List.of(words).contains(peek());
    next += found ? 1 : 0;
    return found;
  }

  /** The line of the word that was taken last. */
  int line() {
    return tokens.get(Math.max(0, Math.min(next, tokens.size()) - 1)).line();
  }

  IllegalArgumentException fault(String problem) {
    return fault(line(), problem);
  }

  private static String code(String line, Margins margins) {
    if (margins == Margins.FREE || line.strip().startsWith("*")) {
      return line;
    }
    int tab = line.indexOf('\t');
    int from = Math.min(line.length(), tab >= 0 ? Math.min(tab, INDICATOR) : INDICATOR);
    return line.substring(
        from, margins == Margins.STANDARD ? Math.min(line.length(), RIGHT_MARGIN) : line.length());
  }
}
