package dev.millrace.connectors.kafka.output;

import dev.millrace.connectors.kafka.KafkaCluster;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;

/** Creates topics, and reads their settings. */
record TopicAdmin(KafkaCluster brokers) {
  /** The topic, which is created with the brokers' default replication if it is missing. */
  TopicDescription ensure(String name, int partitions, Map<String, String> settings) {
    Optional<TopicDescription> topic = brokers.describe(name);
    if (topic.isPresent()) {
      return topic.get();
    }
    return brokers.call(
        "create topic " + name,
        () -> {
          NewTopic wanted =
              new NewTopic(name, Optional.of(partitions), Optional.empty()).configs(settings);
          try {
            brokers.admin().createTopics(List.of(wanted)).all().get();
          } catch (ExecutionException e) {
            if (!(e.getCause() instanceof TopicExistsException)) {
              throw e;
            }
          }
          // A broker learns of a new topic a moment after the controller.
          for (int look = 0; look < 100; look++) {
            Optional<TopicDescription> made = brokers.describe(name);
            if (made.isPresent()) {
              return made.get();
            }
            TimeUnit.MILLISECONDS.sleep(100);
          }
          throw new IOException("the brokers do not show it");
        });
  }

  /** Nothing, if this user may not see them. */
  Map<String, String> settings(String name) {
    return brokers.call(
        "read the settings of topic " + name,
        () -> {
          Map<String, String> settings = new HashMap<>();
          try {
            brokers
                .admin()
                .describeConfigs(List.of(new ConfigResource(ConfigResource.Type.TOPIC, name)))
                .all()
                .get()
                .values()
                .forEach(
                    config ->
                        config
                            .entries()
                            .forEach(entry -> settings.put(entry.name(), entry.value())));
          } catch (ExecutionException e) {
            if (!(e.getCause() instanceof AuthorizationException)) {
              throw e;
            }
          }
          return settings;
        });
  }
}
