package dev.millrace.operations.view;

import org.jspecify.annotations.Nullable;

/** One key, and where it may stand. */
public record ConfigKeyHelp(
    String where,
    String key,
    String type,
    boolean required,
    @Nullable String fallback,
    String help) {}
