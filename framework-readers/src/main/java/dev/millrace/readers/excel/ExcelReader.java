package dev.millrace.readers.excel;

import dev.millrace.readers.chars.Cells;
import dev.millrace.readers.chars.TextOptions;
import dev.millrace.spi.FileReader;
import dev.millrace.spi.Option;
import dev.millrace.spi.Settings;
import dev.millrace.support.Connectors;
import dev.millrace.support.records.RecordReading;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Reads one sheet of each workbook. It loads no class of POI's until that is known to be there. */
public final class ExcelReader implements FileReader {
  private static final Option<String> SHEET =
      Option.string(
          "sheet", "The sheet's name, or its number from 1; by default the first that is visible.");
  private static final Option<Area> RANGE =
      Option.string("range", "The cells to read, header included, as in \"B3:F100\" or B3.")
          .map(Area::parse);

  @Override
  public String name() {
    return "excel";
  }

  @Override
  public List<Option<?>> options() {
    return Stream.of(
            List.of(SHEET, RANGE, TextOptions.HEADER, TextOptions.INFER_SCHEMA),
            TextOptions.VALUES,
            TextOptions.LINES)
        .<Option<?>>flatMap(List::stream)
        .filter(
            option -> !option.equals(TextOptions.CHARSET) && !option.equals(TextOptions.COMMENT))
        .toList();
  }

  @Override
  public Reading configure(Settings settings, @Nullable StructType schema, ZoneId zone) {
    Connectors.requireExcel(settings, SHEET);
    TextOptions.requireFlat(settings, schema);
    return new RecordReading(
        new ExcelFormat(
            settings.find(SHEET).orElse(null),
            settings.find(RANGE).orElse(Area.ALL).below(settings.get(TextOptions.SKIP_LINES)),
            settings.get(TextOptions.HEADER),
            settings.find(TextOptions.HEADER).isPresent(),
            schema,
            new Cells.Style(
                TextOptions.style(settings, zone),
                settings.get(TextOptions.NULL_VALUE),
                settings.find(TextOptions.TRIM).orElse(false),
                settings.get(TextOptions.INFER_SCHEMA) && schema == null)),
        schema);
  }
}
