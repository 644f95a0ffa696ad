package dev.millrace.readers.text;

import dev.millrace.readers.chars.CommonTextFormatOptions;
import dev.millrace.readers.chars.ParsedTextFieldValues;
import dev.millrace.spi.FileReader;
import dev.millrace.spi.Option;
import dev.millrace.spi.Settings;
import dev.millrace.support.records.RecordReading;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Reads each line that is not blank as one value. */
public final class TextReader implements FileReader {
  @Override
  public String name() {
    return "text";
  }

  @Override
  public List<Option<?>> options() {
    return Stream.concat(
            CommonTextFormatOptions.VALUES.stream(), CommonTextFormatOptions.LINES.stream())
        .toList();
  }

  @Override
  public Map<String, Option<?>> sparkSpellings() {
    return CommonTextFormatOptions.sparkSpellings(options());
  }

  @Override
  public Reading configure(Settings settings, @Nullable StructType schema, ZoneId zone) {
    return new RecordReading(format(settings, schema, zone), schema);
  }

  static TextFormat format(Settings settings, @Nullable StructType schema, ZoneId zone) {
    CommonTextFormatOptions.requireFlat(settings, schema);
    ParsedTextFieldValues.Style style =
        new ParsedTextFieldValues.Style(
            CommonTextFormatOptions.style(settings, zone),
            settings.get(CommonTextFormatOptions.NULL_VALUE),
            settings.find(CommonTextFormatOptions.TRIM).orElse(false));
    return new TextFormat(CommonTextFormatOptions.lines(settings), style);
  }
}
