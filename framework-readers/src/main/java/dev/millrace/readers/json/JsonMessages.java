package dev.millrace.readers.json;

import dev.millrace.readers.chars.TextMessages;
import dev.millrace.readers.chars.TextOptions;
import dev.millrace.spi.Option;
import dev.millrace.spi.Settings;
import dev.millrace.validation.TextStyle;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Messages of JSON, each read as a line of a file would be. */
public final class JsonMessages extends TextMessages {
  /** The keys that it takes. */
  public static final List<Option<?>> OPTIONS =
      Stream.concat(TextOptions.VALUES.stream(), Stream.of(KeySpellings.ALIASES)).toList();

  private final TextStyle style;
  private final KeySpellings keys;

  public JsonMessages(Settings settings, @Nullable StructType schema, ZoneId zone) {
    super(settings.get(TextOptions.CHARSET));
    this.style = TextOptions.style(settings, zone);
    this.keys = KeySpellings.of(settings, schema);
    JsonReader.requireHeld(settings, schema, style);
  }

  @Override
  protected TextDecoder openText(StructType schema) {
    NodeRecords records = new NodeRecords(schema, style, keys);
    return text -> records.of(JsonValues.rowsOf(text), () -> text);
  }

  @Override
  public Optional<TextStyle> style() {
    return Optional.of(style);
  }
}
