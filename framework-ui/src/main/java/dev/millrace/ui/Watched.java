package dev.millrace.ui;

import static java.util.Objects.requireNonNull;

import dev.millrace.MillraceException;
import dev.millrace.internal.Application;
import dev.millrace.internal.config.ConfigLoader;
import dev.millrace.internal.inspect.Standing;
import dev.millrace.internal.run.Workflow;
import dev.millrace.internal.state.Orders;
import dev.millrace.internal.state.StateStore;
import dev.millrace.support.Failures;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One workflow as the UI sees it. Its config may be wrong. */
final class Watched implements AutoCloseable {
  private static final Duration SOON = Duration.ofMillis(100);
  private static final Duration AT_FIRST = Duration.ofSeconds(3);
  private static final int RECENT = 20;

  private final String name;
  private final StateStore store;
  private final ConfigLoader loader;
  private final Fresh<Standing> standing;
  private @Nullable Application application;
  private @Nullable Records records;
  private String problem = "";

  /**
   * A workflow at a glance.
   *
   * @param condition that of its standing; or "invalid" or "unknown", with a problem
   * @param asked whether a request waits for its driver
   * @param answer what its driver has said of the last one
   * @param recent its last runs, newest first
   */
  record Glance(
      String name,
      String condition,
      @Nullable String problem,
      @Nullable Standing standing,
      boolean asked,
      @Nullable String answer,
      @Nullable String sparkUi,
      List<Records.Line> recent) {}

  Watched(String name, Application host, ConfigLoader loader, ExecutorService threads) {
    this.name = name;
    this.store = host.store();
    this.loader = loader;
    this.standing = new Fresh<>(this::look, threads);
    try {
      application = host.beside(loader, name);
      Records own = new Records(workflow(), store);
      records = own;
      threads.execute(own::warmUp);
    } catch (MillraceException e) {
      problem = Failures.messageOf(e);
    }
  }

  String name() {
    return name;
  }

  Workflow workflow() {
    if (application == null) {
      throw new Refusal(Refusal.CONFLICT, problem);
    }
    return application.workflows().get(0);
  }

  Records records() {
    if (records == null) {
      throw new Refusal(Refusal.CONFLICT, problem);
    }
    return records;
  }

  /**
   * Its config, with secrets hidden; none if it does not load, as it is not known what is secret
   * then.
   */
  Optional<String> config() {
    return Optional.ofNullable(application).map(it -> loader.shown(name));
  }

  /** Looks at all of them side by side, so that a server which is down holds up no other. */
  static List<Glance> glances(Collection<Watched> all) {
    all.forEach(it -> requireNonNull(it.standing.refresh()));
    long deadline =
        System.nanoTime()
            + (all.stream().anyMatch(it -> it.standing.isStale()) ? AT_FIRST : SOON).toNanos();
    return all.stream().map(it -> it.glance(deadline)).toList();
  }

  /** Its sources and connections serve one thread at a time. */
  synchronized <T> T alone(Function<Workflow, T> work) {
    return work.apply(workflow());
  }

  @Override
  public synchronized void close() {
    if (application != null) {
      application.close();
    }
  }

  private Standing look() {
    return alone(workflow -> Standing.of(workflow, store));
  }

  private Glance glance(long deadline) {
    try {
      Standing now =
          standing
              .get(deadline)
              .orElseThrow(
                  () -> new MillraceException("Its sources do not answer. Check their servers."));
      Orders orders = Orders.read(store, name);
      Optional<Orders.Answer> answer =
          Orders.Answer.read(store, name).filter(it -> it.driver().equals(now.owner()));
      return new Glance(
          name,
          now.condition(),
          null,
          now,
          now.owner() != null && orders.openFor(now.owner(), answer).isPresent(),
          answer.map(Orders.Answer::message).orElse(null),
          answer.map(Orders.Answer::sparkUi).filter(url -> url.matches("https?://.*")).orElse(null),
          records().runs(0, RECENT).runs());
    } catch (MillraceException e) {
      return new Glance(
          name,
          application == null ? "invalid" : "unknown",
          Failures.messageOf(e),
          null,
          false,
          null,
          null,
          List.of());
    }
  }
}
