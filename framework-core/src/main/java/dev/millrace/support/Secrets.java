package dev.millrace.support;

import java.util.regex.Pattern;

/** Recognises secrets in text from outside, to keep them out of messages and of the state. */
public final class Secrets {
  private static final String NAMES =
      "secret|pass(?:word|wd|phrase|code)?(?![a-z])|pwd|token|credential|auth(?!or)|key(?![a-z])|signature";
  private static final Pattern NAME = Pattern.compile("(?i)" + NAMES);
  private static final Pattern IN_TEXT =
      Pattern.compile(
          "(?i)(://[^/@:\\s]*+:)[^@\\s]++(?=@)|((?:secret|password|passwd|pwd|token|api.?key)\\w{0,20}=)[^\\s&;,]++");

  private Secrets() {}

  /** Whether an argument's name, or a part of its value, looks like a secret. */
  public static boolean isSecret(String name, String value) {
    return NAME.matcher(name).find() || occurIn(value);
  }

  /** Whether the text has a password in a URL, or after a word such as "password=". */
  public static boolean occurIn(String text) {
    return IN_TEXT.matcher(text).find();
  }

  /** The text with each of those replaced by stars. */
  public static String hide(String text) {
    return IN_TEXT.matcher(text).replaceAll("$1$2***");
  }
}
