package dev.millrace.readers.fixed;

import dev.millrace.readers.chars.Cells;
import dev.millrace.readers.chars.TextOptions;
import dev.millrace.spi.FileReader;
import dev.millrace.spi.Option;
import dev.millrace.spi.Settings;
import dev.millrace.support.records.RecordReading;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Reads lines whose fields lie at fixed positions. */
public final class FixedWidthReader implements FileReader {
  private static final Option<List<Slot>> FIELDS =
      Option.strings(
              "fields",
              "Each field's place, from 0 and without its end, as in \"id:0-10,rest:10\".")
          .map(Slot::parse);
  private static final Option<FixedWidthFormat.Unit> UNIT =
      Option.choice("unit", FixedWidthFormat.Unit.class, "What the positions count.")
          .orElse(FixedWidthFormat.Unit.CHARACTERS);
  private static final Option<Integer> LENGTH =
      Option.integer("length", 1, "The length of a whole line; by default the last field's end.");

  @Override
  public String name() {
    return "fixedWidth";
  }

  @Override
  public List<Option<?>> options() {
    List<Option<?>> options =
        new ArrayList<>(
            List.of(FIELDS, UNIT, LENGTH, TextOptions.MINIMUM_COLUMN, TextOptions.INFER_SCHEMA));
    options.addAll(TextOptions.VALUES);
    options.addAll(TextOptions.LINES);
    return options;
  }

  @Override
  public Reading configure(Settings settings, @Nullable StructType schema, ZoneId zone) {
    TextOptions.requireFlat(settings, schema);
    Optional<Integer> given = settings.find(LENGTH);
    List<Slot> slots =
        settings.require(FIELDS).orElse(List.of()).stream()
            .map(slot -> slot.endingBy(given.orElse(Slot.OPEN)))
            .toList();
    int length = given.orElse(slots.stream().mapToInt(Slot::end).max().orElse(0));
    if (slots.stream().anyMatch(slot -> slot.end() > length || slot.start() >= length)) {
      settings.refuse(LENGTH, "a field lies beyond length. Correct one of them");
    }
    String charset = settings.get(TextOptions.CHARSET);
    FixedWidthFormat.Unit unit = settings.get(UNIT);
    if (unit == FixedWidthFormat.Unit.BYTES && !Ruler.countsBytesOf(Charset.forName(charset))) {
      settings.refuse(UNIT, "bytes cannot be counted in " + charset + ". Count characters");
    }
    boolean infers = settings.get(TextOptions.INFER_SCHEMA) && schema == null;
    return new RecordReading(
        new FixedWidthFormat(
            TextOptions.lines(settings),
            slots,
            unit,
            length,
            settings.find(TextOptions.MINIMUM_COLUMN).orElse(slots.size()),
            new Cells.Style(
                TextOptions.style(settings, zone),
                settings.get(TextOptions.NULL_VALUE),
                settings.find(TextOptions.TRIM).orElse(true),
                infers)),
        schema);
  }
}
