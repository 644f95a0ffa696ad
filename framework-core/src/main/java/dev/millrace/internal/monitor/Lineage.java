package dev.millrace.internal.monitor;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.MillraceException;
import dev.millrace.RunListener;
import dev.millrace.RunReport;
import dev.millrace.internal.config.Monitoring;
import dev.millrace.internal.run.Workflow;
import dev.millrace.support.Failures;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Function;

/** Sends an OpenLineage event when a run starts, and another when it ends. */
public final class Lineage implements RunListener {
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private final Monitoring.Lineage config;
  private final Function<String, Workflow> workflows;
  private final LineageEvents events;
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(PATIENCE).build();

  public Lineage(Monitoring.Lineage config, Function<String, Workflow> workflows) {
    this.config = config;
    this.workflows = workflows;
    this.events = new LineageEvents(config.namespace());
  }

  @Override
  public void started(String name, long run, Instant time) {
    Workflow workflow = workflows.apply(name);
    send(workflow, events.start(workflow, run, time));
  }

  @Override
  public void finished(RunReport report) {
    if (report.outcome() == RunReport.Outcome.NOTHING_NEW) {
      return;
    }
    if (report.run() == null) {
      started(report.workflow(), 0, report.time());
    }
    Workflow workflow = workflows.apply(report.workflow());
    send(workflow, events.end(workflow, report));
  }

  private void send(Workflow workflow, ObjectNode event) {
    try {
      if (config.file().isPresent()) {
        Files.writeString(
            Path.of(config.file().get()),
            event + "\n",
            StandardOpenOption.CREATE,
            StandardOpenOption.APPEND);
      }
      if (config.url().isPresent()) {
        HttpRequest.Builder request =
            HttpRequest.newBuilder(config.url().get())
                .timeout(PATIENCE)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(event.toString()));
        config
            .apiKey()
            .map(key -> key.reveal(workflow.storage().configuration()).replaceAll("[^!-~]", ""))
            .ifPresent(key -> request.header("Authorization", "Bearer " + key));
        int status =
            http.send(request.build(), HttpResponse.BodyHandlers.discarding()).statusCode();
        if (status / 100 != 2) {
          throw new IOException("the server answered " + status);
        }
      }
    } catch (IOException e) {
      throw new MillraceException(
          "A lineage event was not delivered (%s). Check lineage in the app config. The run is not affected."
              .formatted(Failures.describe(e)),
          e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
