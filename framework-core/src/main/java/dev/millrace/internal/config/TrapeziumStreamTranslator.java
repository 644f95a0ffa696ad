package dev.millrace.internal.config;

import com.typesafe.config.ConfigValue;
import dev.millrace.spi.ConfigValues;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/** Turns Trapezium's {@code hdfsStream} and {@code kafkaTopicInfo} into our spelling. */
final class TrapeziumStreamTranslator {
  private TrapeziumStreamTranslator() {}

  /** Its checkpoint only cuts lineage, and ours lies under {@code stateDir}. */
  static void files(HoconBlockRewriter stream) {
    stream.take("checkpointDirectory");
    stream.take("checkpointInterval");
  }

  /** Takes the block's settings, and returns what gives them to each of its sources. */
  static Consumer<HoconBlockRewriter> topics(HoconBlockRewriter info) {
    Optional<ConfigValue> reset = info.takePath("auto.offset.reset");
    Optional<ConfigValue> consumerGroup = info.take("consumerGroup");
    Optional<ConfigValue> group = info.takePath("group.id").or(() -> consumerGroup);
    Optional<ConfigValue> limit =
        info.take("maxRatePerPartition").flatMap(rate -> perRun(rate, info));
    return source -> {
      source.rename("format", "valueFormat");
      source.putIfAbsent("format", "kafka");
      source.rename("topicName", "topic");
      // A message has no header, whatever its format.
      source.take("header");
      reset.ifPresent(
          value ->
              source.put(
                  "startFrom",
                  HoconBlockRewriter.like(
                      value,
                      HoconBlockRewriter.textOf(value)
                          .replace("smallest", "earliest")
                          .replace("largest", "latest"))));
      limit.ifPresent(value -> source.put("maxRecordsPerPartition", value));
      group.ifPresent(
          value -> {
            HoconBlockRewriter kafka = source.takeBlock("kafka").orElseGet(source::empty);
            kafka.put("group.id", value);
            source.put("kafka", kafka.done());
          });
    };
  }

  /**
   * A rate is records a second; 0 is no limit. What is no number is left for its option to refuse.
   */
  private static Optional<ConfigValue> perRun(ConfigValue rate, HoconBlockRewriter info) {
    String text = HoconBlockRewriter.textOf(rate);
    if (!text.matches("[0-9]{1,9}")) {
      return Optional.of(rate);
    }
    try {
      Duration period =
          ConfigValues.duration(info.peek("batchTime").map(HoconBlockRewriter::textOf).orElse("1"));
      double records = Math.ceil(Long.parseLong(text) * (period.toMillis() / 1000.0));
      return Optional.of(HoconBlockRewriter.like(rate, (long) Math.min(records, 999_999_999)))
          .filter(it -> records > 0);
    } catch (IllegalArgumentException e) {
      // batchTime reports its own problem.
      return Optional.empty();
    }
  }
}
