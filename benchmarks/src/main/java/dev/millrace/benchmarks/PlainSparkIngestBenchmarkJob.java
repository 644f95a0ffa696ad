package dev.millrace.benchmarks;

import static org.apache.spark.sql.functions.expr;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The ingestion job in plain Spark. It keeps no reasons and no state, and is not atomic. */
public enum PlainSparkIngestBenchmarkJob {
  /** What most people write: one scan for each output. */
  TWO_SCANS {
    @Override
    void write(Dataset<Row> rows, Path out) {
      rows.where(OrdersDataGenerator.VALID).write().parquet(out.resolve("valid=true").toString());
      rows.where("not " + OrdersDataGenerator.VALID)
          .write()
          .parquet(out.resolve("valid=false").toString());
    }
  },
  /** One scan, partitioned by a flag. Spark sorts each task's rows by it. */
  ONE_SCAN {
    @Override
    void write(Dataset<Row> rows, Path out) {
      rows.withColumn("valid", expr(OrdersDataGenerator.VALID))
          .write()
          .partitionBy("valid")
          .parquet(out.toString());
    }
  },
  /** The same with both files open at once, which saves the sort. */
  ONE_SCAN_TUNED {
    @Override
    void write(Dataset<Row> rows, Path out) {
      String writers = "spark.sql.maxConcurrentOutputFileWriters";
      rows.sparkSession().conf().set(writers, "4");
      try {
        ONE_SCAN.write(rows, out);
      } finally {
        rows.sparkSession().conf().unset(writers);
      }
    }
  };

  /** Takes the name of a constant, the input and the output. */
  public static void main(String[] args) throws IOException {
    try (SparkSession spark = session()) {
      valueOf(args[0]).run(spark, Path.of(args[1]), Path.of(args[2]));
    }
  }

  /** A session as the launcher would start it. */
  static SparkSession session() {
    return SparkSession.builder()
        .master("local[*]")
        .config("spark.ui.enabled", false)
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.sql.session.timeZone", "UTC")
        .getOrCreate();
  }

  void run(SparkSession spark, Path in, Path out) {
    write(
        spark
            .read()
            .schema(OrdersDataGenerator.SCHEMA)
            .option("header", true)
            .option("escape", "\"")
            .csv(in.toString()),
        out);
  }

  abstract void write(Dataset<Row> rows, Path out);
}
