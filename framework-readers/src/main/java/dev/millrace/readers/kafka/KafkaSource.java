package dev.millrace.readers.kafka;

import dev.millrace.spi.Option;
import dev.millrace.spi.Settings;
import dev.millrace.spi.Site;
import dev.millrace.spi.Source;
import dev.millrace.support.Connectors;
import dev.millrace.support.kafka.KafkaSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Reads a Kafka topic. It loads no class of Kafka's until the connector is known to be there. */
public final class KafkaSource implements Source {
  static final Option<Map<String, String>> SPARK_OPTIONS =
      Option.properties("options", "Options for Spark's Kafka connector, such as minPartitions.");

  @Override
  public String name() {
    return "kafka";
  }

  @Override
  public List<Option<?>> options() {
    List<Option<?>> options =
        new ArrayList<>(List.of(KafkaSettings.TOPIC, KafkaSettings.KAFKA, SPARK_OPTIONS));
    options.addAll(KafkaValues.options());
    return options;
  }

  @Override
  public StructType addable() {
    return new StructType()
        .add("_key", DataTypes.StringType)
        .add("_keyBytes", DataTypes.BinaryType)
        .add("_partition", DataTypes.IntegerType)
        .add("_offset", DataTypes.LongType)
        .add("_timestamp", DataTypes.TimestampType);
  }

  @Override
  public Optional<Connection> configure(
      Settings settings, @Nullable StructType schema, StructType added, Site site) {
    KafkaSettings kafka = new KafkaSettings(settings, site);
    KafkaValues values = new KafkaValues(settings, schema, kafka, site.zone());
    for (String key : settings.get(SPARK_OPTIONS).keySet()) {
      if (key.matches(
          "(?i)assign|subscribe.*|(starting|ending).*|failOnDataLoss|.*PerTrigger|kafka\\..*")) {
        settings.refuse(
            SPARK_OPTIONS, "Millrace sets " + key + " itself. Use the source's own keys");
      }
    }
    return Connectors.requireKafka(settings, KafkaSettings.TOPIC)
        ? Optional.of(new TopicReading(settings, kafka, values, added))
        : Optional.empty();
  }
}
