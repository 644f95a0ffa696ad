package dev.millrace.benchmarks;

import java.util.Locale;
import java.util.Map;

/** Draws the seconds of each contender as bars, in panels that share one scale. */
final class BenchmarkBarChart {
  private static final int WIDTH = 720;
  private static final int LABELS = 270;
  private static final int LONGEST_BAR = 390;
  private static final int ROW = 26;

  private BenchmarkBarChart() {}

  static String svg(Map<String, Map<IngestBenchmarkJob, Double>> panels) {
    double most =
        panels.values().stream().flatMap(panel -> panel.values().stream()).reduce(0.0, Math::max);
    StringBuilder body = new StringBuilder();
    int y = 0;
    for (Map.Entry<String, Map<IngestBenchmarkJob, Double>> panel : panels.entrySet()) {
      y += ROW + ROW / 3;
      body.append(format("<text x='16' y='%d' font-weight='bold'>%s</text>", y, panel.getKey()));
      for (Map.Entry<IngestBenchmarkJob, Double> bar : panel.getValue().entrySet()) {
        y += ROW;
        long length = Math.round(bar.getValue() / most * LONGEST_BAR);
        String colour = bar.getKey() instanceof IngestBenchmarkJob.Workflow ? "#0b6bcb" : "#a9b1ba";
        body.append(
                format(
                    "<text x='%d' y='%d' text-anchor='end'>%s</text>",
                    LABELS - 8, y, bar.getKey().title()))
            .append(
                format(
                    "<rect x='%d' y='%d' width='%d' height='18' fill='%s'/>",
                    LABELS, y - 14, length, colour))
            .append(
                format(
                    "<text x='%d' y='%d'>%.1f s</text>", LABELS + length + 6, y, bar.getValue()));
      }
    }
    return format(
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d'"
                + " font-family='sans-serif' font-size='13' fill='#1f2328'>",
            WIDTH, y + ROW)
        + format("<rect width='100%%' height='100%%' fill='white'/>")
        + body
        + format("</svg>");
  }

  private static String format(String line, Object... values) {
    return String.format(Locale.ROOT, line, values) + "\n";
  }
}
