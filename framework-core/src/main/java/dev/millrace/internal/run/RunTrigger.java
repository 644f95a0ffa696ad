package dev.millrace.internal.run;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.Map;

/**
 * One occasion to run.
 *
 * @param time its scheduled time, or the one that the user gave
 * @param began when the driver started to serve it
 * @param upstreams the token of each upstream workflow at that moment
 */
public record RunTrigger(
    @JsonProperty("time") Instant time,
    @JsonProperty("began") Instant began,
    @JsonProperty("upstreams") Map<String, String> upstreams) {}
