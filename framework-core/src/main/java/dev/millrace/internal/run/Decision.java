package dev.millrace.internal.run;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.millrace.RunReport;
import dev.millrace.internal.files.Manifest;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * A run that has happened: all that is needed to publish it, with no config.
 *
 * @param at when it was decided
 * @param manifests what is published
 * @param schemas the columns that each source without a schema last had, in Spark's JSON form
 * @param targets every folder in which it may have staged files
 */
public record Decision(
    @JsonProperty("at") Instant at,
    @JsonProperty("report") RunReport report,
    @JsonProperty("manifests") List<Manifest> manifests,
    @JsonProperty("schemas") Map<String, String> schemas,
    @JsonProperty("targets") List<URI> targets) {}
