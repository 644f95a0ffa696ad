package dev.millrace.spi.output;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.millrace.spi.ConnectorStateValue;

/**
 * All that is needed to publish one output's rows, or one dataset's rejects. It is stored with the
 * run's decision.
 *
 * @param kind says which {@link OutputCommitter}s understand the value
 */
public record StagedOutput(
    @JsonProperty("name") String name,
    @JsonProperty("kind") String kind,
    @JsonProperty("value") ConnectorStateValue value) {}
