package dev.millrace.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.commons.io.file.PathUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;
import org.jspecify.annotations.Nullable;

/**
 * A real Kafka broker in this process, on loopback. It needs {@code org.apache.kafka:kafka_2.13} on
 * the classpath.
 */
public final class EmbeddedKafka implements AutoCloseable {
  private static final String HOST = "127.0.0.1";

  private final Path folder;
  private final Map<String, String> settings = new HashMap<>();
  private final String servers;
  private final Admin admin;
  private final KafkaProducer<byte[], byte[]> producer;
  private @Nullable KafkaRaftServer server;

  /** Starts a broker on a free port. */
  public EmbeddedKafka() throws Exception {
    this(freePort(), Map.of());
  }

  /**
   * Starts a broker.
   *
   * @param more further settings of the broker; {@code listeners} are added to its own
   */
  public EmbeddedKafka(int port, Map<String, String> more) throws Exception {
    this.folder = Files.createTempDirectory("millrace-kafka");
    this.servers = HOST + ":" + port;
    String controller = HOST + ":" + freePort();
    settings.putAll(
        Map.of(
            "process.roles", "broker,controller",
            "node.id", "1",
            "controller.quorum.voters", "1@" + controller,
            "controller.listener.names", "CONTROLLER",
            "listener.security.protocol.map",
                "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL,SASL_PLAINTEXT:SASL_PLAINTEXT",
            "log.dirs", folder.toString(),
            "log.cleaner.dedupe.buffer.size", "2097152",
            "group.initial.rebalance.delay.ms", "0",
            "auto.create.topics.enable", "false"));
    Stream.of(
            "offsets.topic.replication.factor",
            "offsets.topic.num.partitions",
            "transaction.state.log.replication.factor",
            "transaction.state.log.num.partitions",
            "transaction.state.log.min.isr")
        .forEach(key -> settings.put(key, "1"));
    settings.putAll(more);
    settings.merge(
        "listeners",
        "PLAINTEXT://" + servers + ",CONTROLLER://" + controller,
        (given, own) -> own + "," + given);
    new Formatter()
        .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
        .setNodeId(1)
        .setClusterId(Uuid.randomUuid().toString())
        .setControllerListenerName("CONTROLLER")
        .setReleaseVersion(MetadataVersion.latestProduction())
        .addDirectory(folder.toString())
        .setMetadataLogDirectory(folder.toString())
        .run();
    start();
    Map<String, Object> client = Map.of("bootstrap.servers", servers, "linger.ms", 5);
    this.admin = Admin.create(client);
    this.producer =
        new KafkaProducer<>(client, new ByteArraySerializer(), new ByteArraySerializer());
  }

  /** Runs a broker on the given port until the process is told to end. Its data is then deleted. */
  public static void main(String[] args) throws Exception {
    EmbeddedKafka kafka = new EmbeddedKafka(Integer.parseInt(args[0]), Map.of());
    Runtime.getRuntime().addShutdownHook(new Thread(kafka::close));
    System.out.println(
        "Kafka is at " + kafka.servers() + ". Ctrl-C stops it and deletes its data.");
    requireNonNull(kafka.server).awaitShutdown();
  }

  /** A port of loopback that nothing listens on. */
  public static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  /** The value for {@code kafka.bootstrap.servers}. */
  public String servers() {
    return servers;
  }

  /** Kafka's own client, for all that this class has no method for. */
  public Admin admin() {
    return admin;
  }

  /** Creates a topic, or gives one more partitions, and waits until it can be used. */
  public void createTopic(String topic, int partitions) throws Exception {
    if (admin.listTopics().names().get().contains(topic)) {
      admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions))).all().get();
    } else {
      admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1))).all().get();
    }
    while (!admin.listTopics().names().get().contains(topic)
        || partitions(topic).size() < partitions) {
      TimeUnit.MILLISECONDS.sleep(10);
    }
  }

  /** Sends texts to a partition, and waits until the broker has them. */
  public void send(String topic, int partition, String... values) throws Exception {
    send(
        Arrays.stream(values)
            .map(
                value ->
                    new ProducerRecord<byte[], byte[]>(
                        topic, partition, null, value.getBytes(UTF_8)))
            .toList());
  }

  /** Sends records, and waits until the broker has them. */
  public void send(List<ProducerRecord<byte[], byte[]>> records) throws Exception {
    List<? extends Future<?>> sent = records.stream().map(producer::send).toList();
    producer.flush();
    for (Future<?> lastMarker : sent) {
      lastMarker.get();
    }
  }

  /** All that a {@code read_committed} consumer sees in a topic now. */
  public List<ConsumerRecord<byte[], byte[]>> read(String topic) throws Exception {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    try (KafkaConsumer<byte[], byte[]> consumer = consumer(topic)) {
      Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
      while (ends.entrySet().stream()
          .anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
        consumer.poll(Duration.ofMillis(50)).forEach(records::add);
      }
    }
    return records;
  }

  /** A {@code read_committed} consumer at the start of all of a topic's partitions. */
  public KafkaConsumer<byte[], byte[]> consumer(String topic) throws Exception {
    KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers",
                servers,
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                50),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer());
    consumer.assign(partitions(topic));
    return consumer;
  }

  /** Deletes a partition's records below an offset, as retention would. */
  public void expire(String topic, int partition, long before) throws Exception {
    admin
        .deleteRecords(
            Map.of(new TopicPartition(topic, partition), RecordsToDelete.beforeOffset(before)))
        .all()
        .get();
  }

  /** Stops the broker, and keeps its data and its port for {@link #start}. */
  public void stop() {
    if (server != null) {
      server.shutdown();
      server.awaitShutdown();
      server = null;
    }
  }

  /** Starts the broker again. */
  public void start() {
    server = new KafkaRaftServer(new KafkaConfig(settings, false), Time.SYSTEM);
    server.startup();
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
    admin.close(Duration.ZERO);
    stop();
    try {
      PathUtils.deleteDirectory(folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<TopicPartition> partitions(String topic) throws Exception {
    return admin.describeTopics(List.of(topic)).allTopicNames().get().values().stream()
        .flatMap(description -> description.partitions().stream())
        .map(info -> new TopicPartition(topic, info.partition()))
        .toList();
  }
}
