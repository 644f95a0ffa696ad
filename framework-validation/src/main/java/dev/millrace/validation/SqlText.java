package dev.millrace.validation;

import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells the code in Spark SQL from its strings, quoted names and comments. */
public final class SqlText {
  private static final Pattern NOT_CODE =
      Pattern.compile(
          "(?s)(?<!\\w)[rR](?:'[^']*+'|\"[^\"]*+\")"
              + "|'(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\""
              + "|`[^`]*+`|--[^\\n\\r]*+|/\\*.*?\\*/");

  private SqlText() {}

  /** The SQL without strings, quoted names and comments. */
  public static String code(String sql) {
    return NOT_CODE.matcher(sql).replaceAll(" ");
  }

  /** Changes only what is code. */
  public static String rewriteCode(String sql, UnaryOperator<String> code) {
    return rewrite(sql, code, UnaryOperator.identity());
  }

  /** Changes the code, and apart from it each string, quoted name or comment with its marks. */
  public static String rewrite(
      String sql, UnaryOperator<String> code, UnaryOperator<String> other) {
    StringBuilder result = new StringBuilder();
    Matcher matcher = NOT_CODE.matcher(sql);
    int end = 0;
    while (matcher.find()) {
      result.append(code.apply(sql.substring(end, matcher.start())));
      result.append(other.apply(matcher.group()));
      end = matcher.end();
    }
    return result.append(code.apply(sql.substring(end))).toString();
  }
}
