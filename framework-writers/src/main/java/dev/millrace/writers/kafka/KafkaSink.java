package dev.millrace.writers.kafka;

import dev.millrace.spi.Option;
import dev.millrace.spi.Settings;
import dev.millrace.spi.Sink;
import dev.millrace.spi.Site;
import dev.millrace.support.Connectors;
import dev.millrace.support.kafka.KafkaSettings;
import java.util.List;
import java.util.Optional;

/** Writes a Kafka topic. It loads no class of Kafka's until the connector is known to be there. */
public final class KafkaSink implements Sink {
  static final Option<Integer> PARTITIONS =
      Option.integer(
          "partitions", 1, "Creates the topic with this many partitions if it is missing.");
  static final Option<String> MARKS_TOPIC =
      Option.string("marksTopic", "The compacted topic that records what was sent.")
          .map(KafkaSettings::topicName);

  @Override
  public String name() {
    return "kafka";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(
        KafkaSettings.TOPIC,
        KafkaSettings.KAFKA,
        Encoding.VALUE_FORMAT,
        Encoding.KEY_COLUMN,
        KafkaSettings.AVRO_SCHEMA,
        PARTITIONS,
        MARKS_TOPIC);
  }

  @Override
  public Optional<Connection> configure(Settings settings, Site site) {
    KafkaSettings kafka = new KafkaSettings(settings, site);
    Encoding encoding = new Encoding(settings, kafka);
    return Connectors.requireKafka(settings, KafkaSettings.TOPIC)
        ? Optional.of(new TopicWriting(settings, kafka, encoding, site))
        : Optional.empty();
  }
}
