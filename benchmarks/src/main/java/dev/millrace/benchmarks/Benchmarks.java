package dev.millrace.benchmarks;

import java.util.List;

/** Runs the named benchmarks, or all, and fails if a target is missed. */
public final class Benchmarks {
  private Benchmarks() {}

  /** Takes the names of benchmarks. */
  public static void main(String[] args) throws Exception {
    List<String> all =
        List.of(
            "ingest",
            "formats",
            "graph",
            "scale",
            "start",
            "look",
            "ui",
            "ledger",
            "endurance",
            "stream");
    List<String> names = args.length == 0 ? all : List.of(args);
    if (!all.containsAll(names)) {
      throw new IllegalArgumentException("Choose from " + all);
    }
    Scorecard card = new Scorecard();
    for (String name : names) {
      try (Rig rig = new Rig()) {
        switch (name) {
          case "ingest" -> new IngestBenchmark(rig.scratch(), card).run();
          case "formats" -> new FormatsBenchmark(rig.scratch(), card).run();
          case "graph" -> new GraphBenchmark(rig.scratch(), card).run();
          case "scale" -> new ScaleBenchmark(rig.scratch(), card).run();
          case "start" -> new StartBenchmark(rig.scratch(), card).run();
          case "look" -> new LookBenchmark(rig.scratch(), card).run();
          case "ui" -> new UiBenchmark(rig.scratch(), card).run();
          case "ledger" -> new LedgerBenchmark(rig, card).run();
          case "endurance" -> new EnduranceBenchmark(rig, card).run();
          default -> new StreamBenchmark(rig, card).run();
        }
      }
    }
    card.requireAllMet();
  }
}
