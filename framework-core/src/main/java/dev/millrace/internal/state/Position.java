package dev.millrace.internal.state;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.List;

/**
 * How far an incremental source has been read.
 *
 * @param location the fixed start of its path, which the ledger's names are relative to
 * @param ledger the state files that list what was read, oldest first
 * @param lastNew when it last had something new, or was first looked at
 */
public record Position(
    @JsonProperty("location") String location,
    @JsonProperty("ledger") List<String> ledger,
    @JsonProperty("lastNew") Instant lastNew) {}
