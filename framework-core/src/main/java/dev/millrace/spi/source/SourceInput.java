package dev.millrace.spi.source;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.millrace.spi.ConnectorStateValue;

/**
 * Exactly what one run reads of one source. It is stored in the run's plan.
 *
 * @param hasRows false if it is certain to give no row
 * @param value in the source's own terms, such as a list of files
 */
public record SourceInput(
    @JsonProperty("hasRows") boolean hasRows, @JsonProperty("value") ConnectorStateValue value) {
  /** An input whose value is this record. */
  public static SourceInput of(boolean hasRows, Object value) {
    return new SourceInput(hasRows, ConnectorStateValue.of(value));
  }
}
