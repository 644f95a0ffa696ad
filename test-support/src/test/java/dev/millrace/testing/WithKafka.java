package dev.millrace.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.testkit.EmbeddedKafka;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;

/** A test with topics of its own on a broker that all such tests share. */
public abstract class WithKafka extends InProject {
  public static final EmbeddedKafka KAFKA = World.io(EmbeddedKafka::new);
  private static final AtomicInteger TOPICS = new AtomicInteger();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(KAFKA::close));
  }

  public final String in = "in" + TOPICS.incrementAndGet();
  public final String out = "out" + TOPICS.incrementAndGet();

  @BeforeEach
  public void nameTheBroker() {
    project.write(
        "local_app_mgr.conf", "kafkaConf.bootstrap.servers = \"" + KAFKA.servers() + "\"");
  }

  /** A workflow from the topic {@link #in} to Parquet in "out", with further HOCON. */
  public Project fromTopic(String source, String more) {
    return project.workflow(
        "sources.s { format = kafka, topic = %s, rejects.path = @/rejects\n%s\n}\noutputs.o { from = s, format = parquet, path = @/out }\n%s"
            .formatted(in, source, more));
  }

  /** A workflow from CSV in "in" to the topic {@link #out}. */
  public Project toTopic(String schema, String output) {
    return project.workflow(
        "sources.s { format = csv, path = @/in, schema = \"%s\" }\noutputs.o { from = s, format = kafka, topic = %s\n%s\n}"
            .formatted(schema, out, output));
  }

  /** Sends the messages {"id":from} up to, and not including, {"id":until}. */
  public void ids(int partition, int from, int until) throws Exception {
    KAFKA.send(
        in,
        partition,
        IntStream.range(from, until).mapToObj(id -> "{\"id\":" + id + "}").toArray(String[]::new));
  }

  public void bytes(byte[]... values) throws Exception {
    KAFKA.send(
        Arrays.stream(values)
            .map(value -> new ProducerRecord<byte[], byte[]>(in, 0, null, value))
            .toList());
  }

  /** Each reject as in "0@3 is not valid JSON". */
  public List<String> rejected() {
    return project.rejects().stream()
        .map(
            it ->
                it.path("partition")
                    + "@"
                    + it.path("offset")
                    + " "
                    + it.at("/errors/0/message").asText())
        .toList();
  }

  public List<String> values(String topic) throws Exception {
    return KAFKA.read(topic).stream().map(record -> new String(record.value(), UTF_8)).toList();
  }
}
