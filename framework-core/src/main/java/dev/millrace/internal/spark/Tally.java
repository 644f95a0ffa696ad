package dev.millrace.internal.spark;

import dev.millrace.RunReport;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;

/**
 * What came of some rows.
 *
 * @param files the names of the files that hold the rejects
 * @param reasons commonest first
 */
record Tally(long read, long rejected, List<String> files, List<RunReport.Reason> reasons)
    implements Serializable {
  private static final int MAX_REASONS = 100;

  static Tally sum(Collection<Tally> parts) {
    Reasons reasons = new Reasons();
    parts.forEach(part -> part.reasons().forEach(reasons::add));
    return new Tally(
        parts.stream().mapToLong(Tally::read).sum(),
        parts.stream().mapToLong(Tally::rejected).sum(),
        parts.stream().flatMap(part -> part.files().stream()).toList(),
        reasons.commonest().stream().limit(MAX_REASONS).toList());
  }
}
