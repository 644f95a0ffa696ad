package dev.millrace.internal.run;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.millrace.spi.Sink;
import java.net.URI;
import java.util.List;
import java.util.Map;

/**
 * All that publishing does for one output that goes to a server.
 *
 * @param target where it goes, without secrets
 * @param whole the target's mark once it has all rows
 * @param files the staged rows, in the order in which they are sent
 */
public record Delivery(
    @JsonProperty("name") String name,
    @JsonProperty("target") Map<String, String> target,
    @JsonProperty("whole") Sink.Receipt whole,
    @JsonProperty("files") List<URI> files) {}
