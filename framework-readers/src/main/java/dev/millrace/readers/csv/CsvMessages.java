package dev.millrace.readers.csv;

import dev.millrace.readers.chars.Binding;
import dev.millrace.readers.chars.Cells;
import dev.millrace.readers.chars.LineWindow;
import dev.millrace.readers.chars.TextMessages;
import dev.millrace.readers.chars.TextOptions;
import dev.millrace.spi.Option;
import dev.millrace.spi.Settings;
import dev.millrace.validation.TextStyle;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Messages of delimited text. With no header to go by, fields are in the schema's order. */
public final class CsvMessages extends TextMessages {
  /** The keys that it takes. */
  public static final List<Option<?>> OPTIONS =
      new CsvReader()
          .options().stream()
              .filter(
                  option ->
                      !Set.of(TextOptions.HEADER, TextOptions.SKIP_LINES, TextOptions.INFER_SCHEMA)
                          .contains(option))
              .toList();

  private final CsvFormat format;

  public CsvMessages(Settings settings, @Nullable StructType schema, ZoneId zone) {
    super(settings.get(TextOptions.CHARSET));
    this.format = CsvReader.format(settings, schema, zone);
  }

  @Override
  protected TextDecoder openText(StructType schema) {
    List<String> names = List.of(schema.fieldNames());
    Dialect dialect = format.dialects().get(0);
    CsvLayout layout =
        new CsvLayout(
            format,
            dialect,
            names,
            names.size(),
            1,
            dialect.suggestsDecimalComma(),
            true,
            List.of(),
            List.of());
    Binding binding = new Binding(names, names);
    Cells cells = layout.cells(schema);
    return text -> new CsvRecords(layout, layout.scanner(LineWindow.of(text), 1), binding, cells);
  }

  @Override
  public Optional<TextStyle> style() {
    return Optional.of(format.style());
  }
}
