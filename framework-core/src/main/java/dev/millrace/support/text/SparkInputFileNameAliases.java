package dev.millrace.support.text;

import java.util.regex.Pattern;

/**
 * The names under which Spark's readers are shown a run's files. They would mean nothing to a user.
 */
public final class SparkInputFileNameAliases {
  public static final String SCHEME = "millrace";

  /** A file's index, its length, and its real URI in Base64. */
  public static final Pattern NAME = Pattern.compile("[0-9]{9}-([0-9]+)-([\\w-]+)\\.data");

  private SparkInputFileNameAliases() {}

  static String removeFrom(String message) {
    return message.replaceAll("(" + SCHEME + ":\\S*)?" + NAME.pattern(), "the file");
  }
}
