package dev.millrace.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.testkit.EmbeddedKafka;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Streams from Kafka, each beside the same job in plain Structured Streaming. */
final class StreamBenchmark {
  static final String SCHEMA =
      "id long, customer string, status string, amount decimal(12,2), at timestamp";

  private static final int ROUNDS = 5;
  private static final Load LARGE = new Load("large", 1_000_000, 500_000);
  private static final Load SMALL = new Load("small", 6_000, 200);

  private final BenchmarkProject rig;
  private final BenchmarkReport card;
  private final SparkSession spark =
      SparkSession.builder()
          .master("local[*]")
          .config("spark.ui.enabled", false)
          .config("spark.sql.session.timeZone", "UTC")
          // As Millrace would choose. Spark's default of 200 would flatter it.
          .config("spark.sql.shuffle.partitions", Runtime.getRuntime().availableProcessors())
          .getOrCreate();
  private int trials;

  private record Load(String topic, int messages, int perBatch) {}

  private enum Job {
    PARQUET_WITH_REJECTS("to Parquet, rejects kept on both sides"),
    PARQUET("to Parquet, Spark dropping its rejects"),
    WINDOWS("to windowed counts, Spark dropping its rejects"),
    KAFKA("to Kafka, Spark dropping its rejects and at least once");

    private final String title;

    Job(String title) {
      this.title = title;
    }
  }

  /** What a trial took, and the rows that it wrote. */
  private record Trial(double seconds, long rows) {}

  StreamBenchmark(BenchmarkProject rig, BenchmarkReport card) {
    this.rig = rig;
    this.card = card;
  }

  void run() throws Exception {
    try (spark;
        EmbeddedKafka kafka = new EmbeddedKafka()) {
      fill(kafka, LARGE);
      fill(kafka, SMALL);
      for (Job job : Job.values()) {
        System.out.println("Kafka " + job.title);
        double[] large = compare(kafka, job, LARGE);
        card.figure("  hand-written", LARGE.messages() / large[0], "messages/s");
        card.figure("  Millrace", LARGE.messages() / large[1], "messages/s");
        card.atLeast("  throughput, Millrace over hand-written", large[0] / large[1], 0.9, "x");
        double[] small = compare(kafka, job, SMALL);
        double millis = 1000.0 * SMALL.perBatch() / SMALL.messages();
        card.figure("  a micro-batch of 200, hand-written", small[0] * millis, "ms");
        card.atMost("  Millrace takes longer by", (small[1] - small[0]) * millis, 300, "ms");
      }
    }
  }

  /** The median seconds of the hand-written job and of Millrace, taking turns after a warm-up. */
  private double[] compare(EmbeddedKafka kafka, Job job, Load load) throws Exception {
    double[][] seconds = new double[2][ROUNDS];
    for (int round = -1; round < ROUNDS; round++) {
      Trial hand = trial(kafka, job, load, false);
      Trial ours = trial(kafka, job, load, true);
      if (hand.rows() != ours.rows() || ours.rows() == 0) {
        throw new IllegalStateException("The jobs disagree: " + hand + " and " + ours);
      }
      seconds[0][Math.max(0, round)] = hand.seconds();
      seconds[1][Math.max(0, round)] = ours.seconds();
    }
    return Arrays.stream(seconds)
        .mapToDouble(all -> Arrays.stream(all).sorted().toArray()[ROUNDS / 2])
        .toArray();
  }

  private Trial trial(EmbeddedKafka kafka, Job job, Load load, boolean millrace) throws Exception {
    String name = "trial" + ++trials;
    Path folder = rig.folder().resolve(name);
    kafka.createTopic(name, 2);
    PlainSparkStreamBenchmarkJob hand =
        new PlainSparkStreamBenchmarkJob(
            spark, kafka.servers(), load.topic(), load.perBatch(), folder);
    long began = System.nanoTime();
    if (millrace) {
      rig.runOnce(name, workflow(kafka, job, load, name), spark);
    } else {
      switch (job) {
        case PARQUET_WITH_REJECTS -> hand.toParquetWithRejects();
        case PARQUET -> hand.toParquet();
        case WINDOWS -> hand.toWindows();
        case KAFKA -> hand.toKafka(name);
      }
    }
    double seconds = (System.nanoTime() - began) / 1e9;
    Dataset<Row> written =
        job == Job.KAFKA
            ? spark
                .read()
                .format("kafka")
                .option("kafka.bootstrap.servers", kafka.servers())
                .option("subscribe", name)
                .load()
            : spark.read().parquet(folder.resolve("out").toString());
    long rows =
        job == Job.WINDOWS ? written.selectExpr("sum(count)").first().getLong(0) : written.count();
    kafka.admin().deleteTopics(List.of(name)).all().get();
    return new Trial(seconds, rows);
  }

  private String workflow(EmbeddedKafka kafka, Job job, Load load, String name) {
    String brokers = "kafka.bootstrap.servers = \"" + kafka.servers() + "\"";
    return """
    runMode = STREAM
    sources.s {
      format = kafka, topic = %s, %s, maxRecordsPerRun = %s, schema = "%s"
      rules { id = [notNull], at = [notNull], amount = [notNull, minValue(0)], customer = [minLength(1), maxLength(30)] }
      %s
    }
    transactions = [{ name = t, sql = "%s" }]
    outputs.o { from = t, %s }
    """
        .formatted(
            load.topic(),
            brokers,
            load.perBatch(),
            SCHEMA,
            job == Job.WINDOWS ? "watermark { column = at, delay = 1m }" : "",
            job == Job.WINDOWS
                ? "select window, status, count(*) count from s group by window(at, '1 minute'),"
                    + " status"
                : "select * from s",
            job == Job.KAFKA
                ? "format = kafka, topic = %s, %s".formatted(name, brokers)
                : "format = parquet, path = ${configDir}/%s/out".formatted(name));
  }

  /** One message in a hundred breaks a rule. Their times span an hour. */
  private static void fill(EmbeddedKafka kafka, Load load) throws Exception {
    kafka.createTopic(load.topic(), 2);
    Random random = new Random(1);
    List<ProducerRecord<byte[], byte[]>> chunk = new ArrayList<>();
    for (int id = 0; id < load.messages(); id++) {
      String json =
          "{\"id\":%s,\"customer\":\"customer %s\",\"status\":\"%s\",\"amount\":%s,\"at\":\"%s\"}"
              .formatted(
                  id,
                  random.nextInt(50_000),
                  List.of("open", "paid", "refunded").get(random.nextInt(3)),
                  BigDecimal.valueOf(random.nextInt(100) == 0 ? -1 : random.nextInt(1_000_000), 2),
                  Instant.parse("2024-03-01T00:00:00Z")
                      .plusMillis(3_600_000L * id / load.messages()));
      chunk.add(new ProducerRecord<>(load.topic(), id % 2, null, json.getBytes(UTF_8)));
      if (chunk.size() == 10_000) {
        kafka.send(chunk);
        chunk.clear();
      }
    }
    kafka.send(chunk);
  }
}
