package dev.millrace.operations.view;

import java.util.List;

/**
 * A repair that has been worked out and not yet made.
 *
 * @param description what it will do, line by line
 * @param action does it
 */
public record PlannedRepair(List<String> description, Runnable action) {}
