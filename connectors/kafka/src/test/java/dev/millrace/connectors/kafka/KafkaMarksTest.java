package dev.millrace.connectors.kafka;

import static dev.millrace.testing.DirectOutput.owner;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.testing.DirectOutput;
import dev.millrace.testing.WithKafka;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** Which runs a topic says that it holds. */
class KafkaMarksTest extends WithKafka {
  private final String marks = out + "-millrace-marks";

  @Test
  void topicThatWasDeletedHasNoMarkEvenOnceItHasOtherMessages() throws Exception {
    try (DirectOutput output = output("w")) {
      assertThat(output.publish(1, "select 1 id").surviving()).isEqualTo(1);

      delete(out);
      assertThat(output.surviving()).isZero();
      KAFKA.createTopic(out, 1);
      KAFKA.send(out, 0, "a", "b", "c");
      assertThat(output.surviving()).isZero();

      assertThat(output.publish(2, "select 2 id").surviving()).isEqualTo(2);
      assertThat(values(out)).containsExactly("a", "b", "c", "{\"id\":2}");
    }
  }

  @Test
  void expiredMessagesAndAMirrorOfBothTopicsAreNoLoss() throws Exception {
    try (DirectOutput output = output("w")) {
      output.publish(1, "select 1 id");
      KAFKA.expire(out, 0, 1);
      assertThat(output.surviving()).isEqualTo(1);

      ConsumerRecord<byte[], byte[]> mark = KAFKA.read(marks).get(0);
      for (String topic : List.of(out, marks)) {
        delete(topic);
        KAFKA.createTopic(topic, 1);
      }
      KAFKA.send(out, 0, "{\"id\":1}");
      KAFKA.send(List.of(new ProducerRecord<>(marks, 0, mark.key(), mark.value(), mark.headers())));
      assertThat(output.surviving()).isEqualTo(1);
    }
  }

  @Test
  void markWithoutTopicIdsSurvivesOnlyInATopicThatHasHadMessages() throws Exception {
    KAFKA.createTopic(out, 1);
    KAFKA.createTopic(marks, 1);
    String mark = "{\"formatVersion\":1,\"stateId\":\"s\",\"sequence\":7,\"run\":7,\"rows\":1}";
    String sender = "millrace.%s.%s".formatted(owner("old"), out);
    KAFKA.send(
        List.of(new ProducerRecord<>(marks, 0, sender.getBytes(UTF_8), mark.getBytes(UTF_8))));

    try (DirectOutput output = output("w")) {
      assertThat(output.owners()).isEmpty();
      KAFKA.send(out, 0, "row");
      assertThat(output.owners()).isEqualTo(Map.of(owner("old"), 7L));
    }
  }

  @Test
  void readingTheSurvivingMarkFencesNoProducer() throws Exception {
    String sender = "millrace.%s.%s".formatted(owner("w"), out);
    try (DirectOutput driver = output("w");
        DirectOutput plan = output("w")) {
      driver.publish(1, "select 1 id");
      int epoch = producerEpoch(sender);

      assertThat(plan.surviving()).isEqualTo(1);
      driver.publish(2, "select 2 id");
      assertThat(plan.owners()).isEqualTo(Map.of(owner("w"), 2L));

      assertThat(producerEpoch(sender)).isEqualTo(epoch);
    }
  }

  @Test
  void renamedOutputTakesTheMarkAndSendsNoRow() throws Exception {
    try (DirectOutput old = output("old");
        DirectOutput renamed = output("w")) {
      old.publish(4, "select 1 id");

      assertThat(renamed.takeMarkOf("old").surviving()).isEqualTo(4);
      assertThat(values(out)).hasSize(1);
    }
  }

  @Test
  void runStopsAtADeletedTopicUntilABackfillHasSentItsRowsAgain() throws Exception {
    toTopic("id int", "partitions = 1").write("in/a.csv", "id\n1").run().succeeded();
    delete(out);

    assertThat(project.write("in/b.csv", "id\n2").run().failedWith(1))
        .contains("topic " + out + " lacks the rows of run 1");

    project.command("backfill --missing o --yes").succeeded();
    project.run().succeeded();
    assertThat(values(out)).containsExactly("{\"id\":1}", "{\"id\":2}");
  }

  private DirectOutput output(String workflow) {
    return new DirectOutput(project, workflow, "format = kafka, partitions = 1, topic = " + out);
  }

  private static int producerEpoch(String sender) throws Exception {
    return KAFKA
        .admin()
        .describeTransactions(List.of(sender))
        .description(sender)
        .get()
        .producerEpoch();
  }

  private static void delete(String topic) throws Exception {
    KAFKA.admin().deleteTopics(List.of(topic)).all().get();
    await().until(() -> !KAFKA.admin().listTopics().names().get().contains(topic));
  }
}
