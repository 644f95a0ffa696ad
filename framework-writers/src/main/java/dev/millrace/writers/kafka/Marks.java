package dev.millrace.writers.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.MillraceException;
import dev.millrace.spi.Sink;
import dev.millrace.support.kafka.Brokers;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** One sender's marks in a compacted topic: JSON, under its transactional id, in partition 0. */
record Marks(Brokers brokers, String topic, String sender) {
  private static final int FORMAT_VERSION = 1;
  private static final String VERSION = "formatVersion";
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Small segments are compacted sooner, which keeps the topic quick to read. */
  private static final Map<String, String> SETTINGS =
      Map.of("cleanup.policy", "compact", "segment.bytes", Integer.toString(1 << 20));

  /** Longer than another sender's transaction may stay open by default. */
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  /** Creates the topic if it is missing, and refuses one that would forget. */
  void prepare() {
    Topics topics = new Topics(brokers);
    topics.ensure(topic, 1, SETTINGS);
    if (!topics.settings(topic).getOrDefault("cleanup.policy", "compact").equals("compact")) {
      throw new MillraceException(
          "Topic %s holds marks, and would delete them. Set its cleanup.policy to compact."
              .formatted(topic));
    }
  }

  ProducerRecord<byte[], byte[]> record(Sink.Receipt mark) {
    ObjectNode fields = JSON.valueToTree(mark);
    String value = JSON.createObjectNode().put(VERSION, FORMAT_VERSION).setAll(fields).toString();
    return new ProducerRecord<>(topic, 0, sender.getBytes(UTF_8), value.getBytes(UTF_8));
  }

  /**
   * The last committed mark. It may lie behind another sender's open transaction, so that is waited
   * out.
   */
  Optional<Sink.Receipt> last() throws IOException {
    long end =
        brokers
            .offsets(
                brokers.describe(topic).orElseThrow(),
                OffsetSpec.latest(),
                IsolationLevel.READ_UNCOMMITTED)
            .getOrDefault(0, 0L);
    Map<String, Object> settings = brokers.settings();
    settings.remove("group.id");
    settings.putAll(
        Map.of(
            "isolation.level",
            "read_committed",
            "auto.offset.reset",
            "earliest",
            "fetch.max.wait.ms",
            "20"));
    String last = null;
    try (KafkaConsumer<String, String> consumer =
        new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      TopicPartition partition = new TopicPartition(topic, 0);
      consumer.assign(List.of(partition));
      Instant deadline = Instant.now().plus(PATIENCE);
      while (consumer.position(partition) < end) {
        if (Instant.now().isAfter(deadline)) {
          throw new IOException("another sender keeps a transaction open in topic " + topic);
        }
        for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(100))) {
          last = sender.equals(record.key()) ? record.value() : last;
        }
      }
    }
    return last == null ? Optional.empty() : Optional.of(parse(last));
  }

  private Sink.Receipt parse(String value) throws IOException {
    ObjectNode fields = JSON.readValue(value, ObjectNode.class);
    if (fields.required(VERSION).asInt() > FORMAT_VERSION) {
      throw new MillraceException(
          "A mark in topic %s has a newer format than this release reads. Upgrade Millrace."
              .formatted(topic));
    }
    return JSON.treeToValue(fields.without(VERSION), Sink.Receipt.class);
  }
}
