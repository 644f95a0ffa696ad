package dev.millrace.readers.text;

import dev.millrace.readers.chars.Cells;
import dev.millrace.readers.chars.TextOptions;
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
    return Stream.concat(TextOptions.VALUES.stream(), TextOptions.LINES.stream()).toList();
  }

  @Override
  public Map<String, Option<?>> sparkSpellings() {
    return TextOptions.sparkSpellings(options());
  }

  @Override
  public Reading configure(Settings settings, @Nullable StructType schema, ZoneId zone) {
    return new RecordReading(format(settings, schema, zone), schema);
  }

  static TextFormat format(Settings settings, @Nullable StructType schema, ZoneId zone) {
    TextOptions.requireFlat(settings, schema);
    Cells.Style style =
        new Cells.Style(
            TextOptions.style(settings, zone),
            settings.get(TextOptions.NULL_VALUE),
            settings.find(TextOptions.TRIM).orElse(false));
    return new TextFormat(TextOptions.lines(settings), style);
  }
}
