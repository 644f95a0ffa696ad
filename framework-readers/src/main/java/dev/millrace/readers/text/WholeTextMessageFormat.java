package dev.millrace.readers.text;

import dev.millrace.readers.chars.CommonTextFormatOptions;
import dev.millrace.readers.chars.ParsedTextFieldValues;
import dev.millrace.readers.chars.TextMessageFormat;
import dev.millrace.spi.FileReader;
import dev.millrace.spi.Option;
import dev.millrace.spi.Settings;
import java.time.ZoneId;
import java.util.List;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Messages whose whole text is one value. */
public final class WholeTextMessageFormat extends TextMessageFormat {
  /** The keys that it takes. */
  public static final List<Option<?>> OPTIONS =
      new TextReader()
          .options().stream()
              .filter(option -> !option.equals(CommonTextFormatOptions.SKIP_LINES))
              .toList();

  /** The columns of a source that declares none. */
  public static final StructType COLUMNS = new StructType().add("value", DataTypes.StringType);

  private final TextFormat format;

  public WholeTextMessageFormat(Settings settings, @Nullable StructType schema, ZoneId zone) {
    super(settings.get(CommonTextFormatOptions.CHARSET));
    this.format = TextReader.format(settings, schema, zone);
    if (schema != null && schema.size() != 1) {
      settings.refuse(
          FileReader.SCHEMA,
          "a message of text is one column. Declare one, or use valueFormat = csv");
    }
  }

  @Override
  protected TextDecoder openText(StructType schema) {
    ParsedTextFieldValues cells = new ParsedTextFieldValues(schema, format.cells());
    return text -> new TextFormat.Records(format.lines().of(text), cells, 0);
  }
}
