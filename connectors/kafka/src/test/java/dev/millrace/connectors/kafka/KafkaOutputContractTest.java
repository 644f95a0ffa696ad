package dev.millrace.connectors.kafka;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.millrace.testing.WithKafka;
import dev.millrace.testing.World;
import dev.millrace.testkit.OutputContract;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

class KafkaOutputContractTest extends OutputContract {
  private final String topic = "c" + UUID.randomUUID().toString().replace("-", "");

  @Override
  protected String settings(Path folder) {
    return "format = kafka, kafka.bootstrap.servers = \"%s\", topic = %s, partitions = 1"
        .formatted(WithKafka.KAFKA.servers(), topic);
  }

  @Override
  protected List<Integer> publishedIds(Path folder) throws Exception {
    return WithKafka.KAFKA.read(topic).stream()
        .map(
            record -> World.io(() -> new ObjectMapper().readTree(record.value())).get("id").asInt())
        .toList();
  }
}
