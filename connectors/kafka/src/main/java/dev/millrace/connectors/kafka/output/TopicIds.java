package dev.millrace.connectors.kafka.output;

import dev.millrace.connectors.kafka.KafkaCluster;
import org.apache.kafka.clients.admin.TopicDescription;

/**
 * The ids that the brokers gave an output's two topics. A topic that is created again gets another.
 *
 * @param rows that of the topic itself; empty if it is missing
 * @param marks that of the topic of marks; empty if it is missing
 */
record TopicIds(String rows, String marks) {
  static TopicIds of(KafkaCluster brokers, String topic, String marksTopic) {
    return new TopicIds(idOf(brokers, topic), idOf(brokers, marksTopic));
  }

  private static String idOf(KafkaCluster brokers, String topic) {
    return brokers.describe(topic).map(TopicDescription::topicId).map(String::valueOf).orElse("");
  }
}
