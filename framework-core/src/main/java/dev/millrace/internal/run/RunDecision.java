package dev.millrace.internal.run;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.millrace.RunReport;
import dev.millrace.spi.output.StagedOutput;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A run that has happened: all that is needed to publish it, with no config but credentials.
 *
 * @param at when it was decided
 * @param outputs what is published, rejects included
 * @param schemas the columns that each source without a schema last had, in Spark's JSON form
 * @param targets every folder in which it may have staged files
 * @param stream null for a batch
 * @param variables the plan's, if tasks follow the run
 * @param recent for each output that checks them, the rows of its last runs
 */
public record RunDecision(
    @JsonProperty("at") Instant at,
    @JsonProperty("report") RunReport report,
    @JsonProperty("outputs") List<StagedOutput> outputs,
    @JsonProperty("schemas") Map<String, String> schemas,
    @JsonProperty("targets") List<URI> targets,
    @JsonProperty("stream") @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable StreamProgress stream,
    @JsonProperty("variables") @JsonInclude(JsonInclude.Include.NON_EMPTY)
        Map<String, String> variables,
    @JsonProperty("recent") @JsonInclude(JsonInclude.Include.NON_EMPTY)
        Map<String, List<Long>> recent) {
  public RunDecision {

    variables = requireNonNullElse(variables, Map.of());
    recent = requireNonNullElse(recent, Map.of());
  }

  /** The names of the outputs and rejects that it publishes. */
  public List<String> published() {
    return outputs.stream().map(StagedOutput::name).toList();
  }

  public RunDecision withStream(StreamProgress marks) {
    return new RunDecision(at, report, outputs, schemas, targets, marks, variables, recent);
  }
}
