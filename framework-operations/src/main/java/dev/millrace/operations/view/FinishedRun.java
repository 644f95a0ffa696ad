package dev.millrace.operations.view;

import dev.millrace.RunReport;
import java.time.Instant;

/** One run of the history, and when it was decided or failed. */
public record FinishedRun(Instant at, RunReport report) {}
