package dev.millrace.spi.output;

import java.util.Optional;

/**
 * What came of staging one output.
 *
 * @param place where the rows go, for the run's report
 * @param staged none if the run leaves the target as it is
 */
public record WriteResult(String place, long rows, int files, Optional<StagedOutput> staged) {}
