package dev.millrace.connectors.kafka;

import dev.millrace.testing.WithKafka;
import dev.millrace.testkit.SourceContract;
import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;

class KafkaSourceContractTest extends SourceContract {
  private final String topic = "c" + UUID.randomUUID().toString().replace("-", "");

  @BeforeEach
  void createTopic() throws Exception {
    WithKafka.KAFKA.createTopic(topic, 1);
  }

  @Override
  protected String settings(Path folder) {
    return "format = kafka, kafka.bootstrap.servers = \"%s\", topic = %s, schema = \"id int, name string\""
        .formatted(WithKafka.KAFKA.servers(), topic);
  }

  @Override
  protected void add(Path folder, int id, String name) throws Exception {
    WithKafka.KAFKA.send(topic, 0, "{\"id\":%s,\"name\":\"%s\"}".formatted(id, name));
  }
}
