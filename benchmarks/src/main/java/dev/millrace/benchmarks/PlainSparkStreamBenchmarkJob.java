package dev.millrace.benchmarks;

import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.from_json;
import static org.apache.spark.sql.functions.inline;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.to_json;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.functions.window;

import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.StructType;

/** The stream benchmark's jobs in plain Structured Streaming, with each message parsed once. */
record PlainSparkStreamBenchmarkJob(
    SparkSession spark, String servers, String topic, int perBatch, Path folder) {
  private static final Column VALID =
      coalesce(
          expr(
              "broken is null and id is not null and at is not null and amount >= 0 and"
                  + " length(customer) between 1 and 30"),
          lit(false));

  /** Valid rows to Parquet and the others to JSON. A crash may repeat a micro-batch. */
  void toParquetWithRejects() throws Exception {
    String out = folder.resolve("out").toString();
    String rejects = folder.resolve("rejects").toString();
    VoidFunction2<Dataset<Row>, Long> write =
        (batch, id) -> {
          batch.persist();
          data(batch.filter("valid")).write().mode("append").parquet(out);
          batch.filter("not valid").write().mode("append").json(rejects);
          batch.unpersist();
        };
    run(
        parsed()
            .withColumn("valid", VALID)
            .withColumn("raw", when(not(col("valid")), col("raw")))
            .writeStream()
            .foreachBatch(write));
  }

  /** Valid rows to Parquet through Spark's file sink. The others are lost. */
  void toParquet() throws Exception {
    run(
        data(parsed().filter(VALID))
            .writeStream()
            .format("parquet")
            .option("path", folder.resolve("out").toString()));
  }

  /** Valid rows counted by the minute. The others are lost. */
  void toWindows() throws Exception {
    run(
        parsed()
            .filter(VALID)
            .withWatermark("at", "1 minute")
            .groupBy(window(col("at"), "1 minute"), col("status"))
            .count()
            .writeStream()
            .format("parquet")
            .option("path", folder.resolve("out").toString()));
  }

  /** Valid rows to a topic, at least once. The others are lost. */
  void toKafka(String target) throws Exception {
    run(
        data(parsed().filter(VALID))
            .select(to_json(struct(col("*"))).as("value"))
            .writeStream()
            .format("kafka")
            .option("kafka.bootstrap.servers", servers)
            .option("kafka.linger.ms", 20)
            .option("kafka.batch.size", 128 << 10)
            .option("topic", target));
  }

  /** The generator keeps Spark from parsing a message again for each check. */
  private Dataset<Row> parsed() {
    Column json =
        from_json(
            col("raw"),
            StructType.fromDDL(StreamBenchmark.SCHEMA + ", broken string"),
            Map.of("columnNameOfCorruptRecord", "broken"));
    return spark
        .readStream()
        .format("kafka")
        .option("kafka.bootstrap.servers", servers)
        .option("kafka.isolation.level", "read_committed")
        .option("subscribe", topic)
        .option("startingOffsets", "earliest")
        .option("maxOffsetsPerTrigger", perBatch)
        .load()
        .select(col("partition"), col("offset"), col("value").cast("string").as("raw"))
        .select(col("*"), inline(array(json)));
  }

  private static Dataset<Row> data(Dataset<Row> rows) {
    return rows.select("id", "customer", "status", "amount", "at");
  }

  private void run(DataStreamWriter<Row> writer) throws Exception {
    writer
        .option("checkpointLocation", folder.resolve("checkpoint").toString())
        .trigger(Trigger.AvailableNow())
        .start()
        .awaitTermination();
  }
}
