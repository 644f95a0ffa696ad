package dev.millrace.benchmarks;

import java.util.List;

/** Runs the named benchmarks, or all, and fails if a target is missed. */
public final class Benchmarks {
  private Benchmarks() {}

  /** Takes the names of benchmarks. */
  public static void main(String[] args) throws Exception {
    List<String> all = List.of("ledger", "endurance");
    List<String> names = args.length == 0 ? all : List.of(args);
    if (!all.containsAll(names)) {
      throw new IllegalArgumentException("Choose from " + all);
    }
    Scorecard card = new Scorecard();
    for (String name : names) {
      try (Site site = new Site()) {
        if (name.equals("ledger")) {
          new LedgerBenchmark(site, card).run();
        } else {
          new EnduranceBenchmark(site, card).run();
        }
      }
    }
    card.requireAllMet();
  }
}
