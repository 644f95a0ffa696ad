package dev.millrace.connectors.kafka;

import dev.millrace.testing.InOutside;
import dev.millrace.testing.TestWorkflowContract;
import dev.millrace.testing.WithKafka;
import dev.millrace.testing.World;
import java.util.List;
import org.junit.jupiter.api.Test;

class TestWorkflowKafkaTest extends TestWorkflowContract {
  @Override
  public String place() {
    return "format = kafka, kafka.bootstrap.servers = \"%s\", topic = %s, partitions = 1"
        .formatted(WithKafka.KAFKA.servers(), target);
  }

  @Override
  public List<String> realRows(String... columns) throws Exception {
    return WithKafka.KAFKA.read(target).stream()
        .map(record -> text(World.io(() -> InOutside.JSON.readTree(record.value())), columns))
        .toList();
  }

  @Test
  void topicHasEveryRowThatWasSentWhateverItsKeyAndColumns() throws Exception {
    configure("select id, null name from s", "keyColumn = id");
    run("1,a,1");
    configure("select name id, version from s", "keyColumn = id");
    run("1,1,2", "1,b,3");

    assertBothHold("id, version", "1|null", "1|2", "b|3");
  }

  @Test
  void rowThatCannotBeSentIsRefused() {
    configure(ALL, "keyColumn = nope");
    refuse("keyColumn names \"nope\"", "1,a,1");
    configure("select repeat(name, 2000000) name from s", "");
    refuse("a row takes more than the 1,048,448 bytes", "1,a,1");
  }
}
