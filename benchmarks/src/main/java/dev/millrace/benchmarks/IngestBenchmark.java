package dev.millrace.benchmarks;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;

/** Validates 10 million rows of CSV into Parquet, beside hand-written Spark and DuckDB. */
record IngestBenchmark(Path folder, Scorecard card) {

  private static final Path CHART = Path.of("benchmarks/target/ingest.svg");
  private static final List<Contender> ALL =
      List.of(
          Contender.TWO_SCANS,
          Contender.ONE_SCAN,
          Contender.TUNED,
          Contender.MILLRACE_WITH_CLASS,
          Contender.MILLRACE,
          Contender.DUCKDB);

  void run() throws Exception {
    Path file = folder.resolve("orders/orders.csv");
    Orders.write(file, 1, 10_000_000);
    card.figure("The input", Files.size(file) / 1e6, "MB");
    try (SparkSession spark = HandWrittenIngest.session()) {
      Race race = new Race(spark, folder.resolve("orders"));
      Map<String, Map<Contender, Double>> panels = new LinkedHashMap<>();
      panels.put("Warm", report("Warm", race.warm(5, ALL), 1.5));
      panels.put(
          "Whole process",
          report(
              "Whole process",
              race.asProcesses(3, ALL.stream().filter(it -> !it.equals(Contender.TUNED)).toList()),
              1.25));
      System.out.println("All agree on " + race.agreement());
      Files.writeString(CHART, Chart.svg(panels));
      System.out.println("The chart is " + CHART);
    }
  }

  private Map<Contender, Double> report(
      String title, Map<Contender, Double> seconds, double target) {
    System.out.println(title);
    seconds.forEach((contender, time) -> card.figure("  " + contender.title(), time, "s"));
    Function<Contender, Double> of = contender -> requireNonNull(seconds.get(contender));
    double ours = of.apply(Contender.MILLRACE);
    double best =
        seconds.entrySet().stream()
            .filter(it -> it.getKey() instanceof Contender.Plain)
            .mapToDouble(Map.Entry::getValue)
            .min()
            .orElseThrow();
    card.atLeast("  Millrace's speed over Spark's best", best / ours, target, "x");
    card.figure(
        "  the same through a Java transaction",
        best / of.apply(Contender.MILLRACE_WITH_CLASS),
        "x");
    card.figure("  over one scan per output", of.apply(Contender.TWO_SCANS) / ours, "x");
    card.figure("  over DuckDB", of.apply(Contender.DUCKDB) / ours, "x");
    return seconds;
  }
}
