package dev.millrace.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Prints figures, and remembers the targets that were missed. */
final class BenchmarkReport {
  private final List<String> missed = new ArrayList<>();

  void figure(String what, double value, String unit) {
    System.out.printf(Locale.ROOT, "%-58s %10.2f %s%n", what, value, unit);
  }

  void atMost(String what, double value, double limit, String unit) {
    target(what, value, unit, "at most " + limit, value <= limit);
  }

  void atLeast(String what, double value, double limit, String unit) {
    target(what, value, unit, "at least " + limit, value >= limit);
  }

  private void target(String what, double value, String unit, String target, boolean met) {
    figure(what, value, "%-3s %s: %s".formatted(unit, target, met ? "met" : "MISSED"));
    if (!met) {
      missed.add(what);
    }
  }

  void requireAllMet() {
    if (!missed.isEmpty()) {
      throw new IllegalStateException("Missed: " + missed);
    }
  }
}
