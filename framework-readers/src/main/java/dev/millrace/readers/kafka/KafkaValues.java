package dev.millrace.readers.kafka;

import static java.util.Objects.requireNonNullElse;

import dev.millrace.MillraceException;
import dev.millrace.readers.avro.AvroMessages;
import dev.millrace.readers.csv.CsvMessages;
import dev.millrace.readers.json.JsonMessages;
import dev.millrace.readers.text.WholeMessages;
import dev.millrace.spi.FileReader;
import dev.millrace.spi.Option;
import dev.millrace.spi.Settings;
import dev.millrace.spi.Values;
import dev.millrace.support.Connectors;
import dev.millrace.support.kafka.KafkaSettings;
import dev.millrace.support.kafka.SchemaRegistry;
import dev.millrace.support.records.MessageFormat;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** How a source's messages become rows. */
final class KafkaValues {
  private enum Kind {
    JSON,
    CSV,
    TEXT,
    AVRO;

    List<Option<?>> options() {
      return switch (this) {
        case JSON -> JsonMessages.OPTIONS;
        case CSV -> CsvMessages.OPTIONS;
        case TEXT -> WholeMessages.OPTIONS;
        case AVRO -> List.of(KafkaSettings.AVRO_SCHEMA);
      };
    }
  }

  private static final Option<Kind> VALUE_FORMAT =
      Option.choice("valueFormat", Kind.class, "The format of each message's value.")
          .orElse(Kind.JSON);

  private final Supplier<Chosen> chosen;

  /** A format, and the columns that it fills. */
  record Chosen(MessageFormat format, StructType columns) {}

  KafkaValues(Settings settings, @Nullable StructType schema, KafkaSettings kafka, ZoneId zone) {
    Kind kind = settings.get(VALUE_FORMAT);
    Set<Option<?>> foreign = options();
    foreign.remove(VALUE_FORMAT);
    foreign.removeAll(kind.options());
    for (Option<?> option : foreign) {
      if (settings.find(option).isPresent()) {
        settings.refuse(
            option,
            "%s does not apply to messages with valueFormat = %s. Remove it, or set valueFormat"
                .formatted(option.name(), Values.label(kind)));
      }
    }
    if (kind == Kind.AVRO) {
      this.chosen = avro(settings, schema, kafka, zone);
      return;
    }
    if (kind != Kind.TEXT) {
      settings.require(FileReader.SCHEMA);
    }
    MessageFormat format =
        switch (kind) {
          case CSV -> new CsvMessages(settings, schema, zone);
          case TEXT -> new WholeMessages(settings, schema, zone);
          default -> new JsonMessages(settings, schema, zone);
        };
    this.chosen = () -> new Chosen(format, requireNonNullElse(schema, WholeMessages.COLUMNS));
  }

  static Set<Option<?>> options() {
    Set<Option<?>> options = new LinkedHashSet<>(List.of(VALUE_FORMAT));
    Arrays.stream(Kind.values()).forEach(kind -> options.addAll(kind.options()));
    return options;
  }

  /** It may ask the registry. */
  Chosen choose() {
    return chosen.get();
  }

  private static Supplier<Chosen> avro(
      Settings settings, @Nullable StructType schema, KafkaSettings kafka, ZoneId zone) {
    Optional<String> given =
        Connectors.requireAvro(settings, VALUE_FORMAT)
            ? settings.find(KafkaSettings.AVRO_SCHEMA.map(AvroMessages::checked))
            : Optional.empty();
    kafka.requireAvroSchema(settings, VALUE_FORMAT);
    return () -> {
      List<String> expected =
          given.map(List::of).orElseGet(() -> schema == null ? latest(kafka) : List.of());
      AvroMessages format = new AvroMessages(expected, kafka.registry().orElse(null), zone);
      return new Chosen(format, schema == null ? format.columns() : schema);
    };
  }

  private static List<String> latest(KafkaSettings kafka) {
    SchemaRegistry registry = kafka.registry().orElseThrow();
    return registry
        .latest(kafka.subject())
        .filter(entry -> entry.type().equals("AVRO"))
        .orElseThrow(
            () ->
                new MillraceException(
                    "%s has no Avro schema under %s. Register one, or give the source schema or avroSchema."
                        .formatted(registry, kafka.subject())))
        .texts();
  }
}
