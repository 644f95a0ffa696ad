package dev.millrace.internal.catalyst.rejects;

import static java.util.Objects.requireNonNullElse;

import dev.millrace.RunReport;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Adds up the rows that were rejected for each reason, and keeps the place of the first. */
final class RejectReasonCounter {
  private final Map<List<String>, RunReport.Reason> reasons = new LinkedHashMap<>();

  void add(RunReport.Reason reason) {
    reasons.merge(
        List.of(requireNonNullElse(reason.column(), ""), reason.rule(), reason.message()),
        reason,
        (first, later) ->
            new RunReport.Reason(
                first.column(),
                first.rule(),
                first.message(),
                first.rows() + later.rows(),
                first.file(),
                first.line()));
  }

  List<RunReport.Reason> commonest() {
    return reasons.values().stream()
        .sorted(Comparator.comparingLong(RunReport.Reason::rows).reversed())
        .toList();
  }
}
