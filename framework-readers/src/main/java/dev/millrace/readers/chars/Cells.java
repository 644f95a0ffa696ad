package dev.millrace.readers.chars;

import dev.millrace.validation.Misfit;
import dev.millrace.validation.Problem;
import dev.millrace.validation.TextStyle;
import dev.millrace.validation.ValueParser;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** The typed values of one record whose fields are ranges of text. */
public final class Cells {
  private static final int NULL = -1;
  private static final Pattern MEANS_NULL = Pattern.compile("(?i)#?n/?a|null|none|nan|-|\\\\N");

  private final String[] names;
  private final @Nullable ValueParser[] parsers;
  private final List<char[]> nullValues;
  private final boolean trim;
  private final @Nullable Object[] values;
  private final int[] starts;
  private final int[] ends;
  private final List<Problem> problems = new ArrayList<>();
  private char[] text = new char[0];

  /** How fields become values. */
  public record Style(TextStyle values, List<String> nullValues, boolean trim)
      implements Serializable {}

  public Cells(StructType schema, Style style) {
    this.names = schema.fieldNames();
    this.parsers = new ValueParser[names.length];
    for (int i = 0; i < names.length; i++) {
      DataType type = schema.fields()[i].dataType();
      parsers[i] =
          type instanceof StringType ? null : ValueParser.of(type, style.values()).orElseThrow();
    }
    this.nullValues = style.nullValues().stream().map(String::toCharArray).toList();
    this.trim = style.trim();
    this.values = new Object[names.length];
    this.starts = new int[names.length];
    this.ends = new int[names.length];
  }

  /** Starts a record, all null, whose fields lie in this text. */
  public void begin(char[] recordText) {
    text = recordText;
    Arrays.fill(values, null);
    Arrays.fill(starts, NULL);
    if (!problems.isEmpty()) {
      problems.clear();
    }
  }

  /** Reads one field. Quoted text is kept as it is: never trimmed, and never null. */
  public void set(int column, int start, int end, boolean quoted) {
    ValueParser parser = parsers[column];
    boolean literal = quoted && parser == null;
    int from = start;
    int to = end;
    if (parser != null || (trim && !quoted)) {
      while (from < to && ValueParser.isSpace(text[from])) {
        from++;
      }
      while (from < to && ValueParser.isSpace(text[to - 1])) {
        to--;
      }
    }
    if (!literal && (from == to || isNullValue(from, to))) {
      return;
    }
    if (parser == null) {
      starts[column] = from;
      ends[column] = to;
      return;
    }
    try {
      values[column] = parser.parse(text, from, to);
    } catch (Misfit e) {
      String written = new String(text, start, end - start);
      Misfit why =
          MEANS_NULL.matcher(written.strip()).matches()
              ? new Misfit(e.getMessage() + "; if it stands for null, set nullValue")
              : e;
      problems.add(Problem.misfit(names[column], why, written));
    }
  }

  /** Records that the record as a whole is wrong. */
  public void malformed(String message) {
    problems.add(Problem.malformed(message));
  }

  /** A string is made only when it is asked for. */
  public @Nullable Object value(int column) {
    int start = starts[column];
    return start == NULL
        ? values[column]
        : UTF8String.fromString(new String(text, start, ends[column] - start));
  }

  public List<Problem> problems() {
    return problems;
  }

  private boolean isNullValue(int from, int to) {
    for (int i = 0; i < nullValues.size(); i++) {
      char[] marker = nullValues.get(i);
      if (Arrays.equals(text, from, to, marker, 0, marker.length)) {
        return true;
      }
    }
    return false;
  }
}
