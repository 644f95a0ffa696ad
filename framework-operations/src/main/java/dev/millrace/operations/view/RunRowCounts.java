package dev.millrace.operations.view;

import dev.millrace.RunReport;

/**
 * A run's rows at a glance.
 *
 * @param read by its sources
 * @param rejected by its sources and its transactions
 */
public record RunRowCounts(long read, long rejected) {
  public static RunRowCounts of(RunReport report) {
    return new RunRowCounts(
        report.datasets().stream()
            .filter(it -> it.kind().equals("source"))
            .mapToLong(RunReport.Counts::read)
            .sum(),
        report.datasets().stream().mapToLong(RunReport.Counts::rejected).sum());
  }
}
