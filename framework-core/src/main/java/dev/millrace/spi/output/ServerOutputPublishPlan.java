package dev.millrace.spi.output;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.net.URI;
import java.util.List;
import java.util.Map;

/**
 * All that publishing does for one output that goes to a server.
 *
 * @param target where it goes, without secrets
 * @param whole the target's marker once it has all rows
 * @param files the staged rows, in the order in which they are sent
 */
record ServerOutputPublishPlan(
    @JsonProperty("name") String name,
    @JsonProperty("target") Map<String, String> target,
    @JsonProperty("whole") CommitMarker whole,
    @JsonProperty("files") List<URI> files) {}
