package dev.millrace.internal.driver;

import dev.millrace.MillraceException;
import dev.millrace.internal.rework.Replay;
import dev.millrace.internal.run.Agenda;
import dev.millrace.internal.run.Ticker;
import dev.millrace.internal.run.Workflow;
import dev.millrace.internal.state.Orders;
import dev.millrace.internal.state.StateStore;
import dev.millrace.support.Failures;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.StringUtils;

/** Carries out what operators ask of one workflow, while this driver holds its lease. */
final class Errands {
  private static final Duration NEAR = Duration.ofSeconds(10);

  private final Workflow workflow;
  private final Driver.Setting setting;
  private Orders.Answer answer;

  Errands(Workflow workflow, Driver.Setting setting) {
    this.workflow = workflow;
    this.setting = setting;
    this.answer = new Orders.Answer(setting.owner(), null, null, null, false, null);
  }

  /**
   * Does what is asked, lets the work that follows be cancelled, and says who has paused the
   * workflow.
   */
  Optional<String> obey(Ticker ticker, Supplier<String> runNow) {
    StateStore store = setting.store();
    Orders orders = Orders.read(store, workflow.name());
    setting
        .interruption()
        .cancelWhen(
            () -> {
              tell(it -> it.at(true));
              return Orders.read(store, workflow.name()).cancels() > orders.cancels();
            });
    setting
        .interruption()
        .holdBackWhen(() -> Orders.read(store, workflow.name()).pausedBy() != null);
    rest();
    Optional<Orders.Request> open =
        orders
            .openFor(setting.owner(), Optional.of(answer))
            .flatMap(
                it -> orders.openFor(setting.owner(), Orders.Answer.read(store, workflow.name())));
    if (open.isEmpty()) {
      return Optional.ofNullable(orders.pausedBy());
    }
    Orders.Request request = open.get();
    say(request, request.replay() ? "The replay is under way." : "The run is under way.");
    say(request, request.replay() ? replay(ticker, request) : runNow.get());
    return obey(ticker, runNow);
  }

  /** Says that nothing is under way. */
  void rest() {
    tell(it -> it.at(false));
  }

  /**
   * Says when the next tick is. One that is near counts as now, which spares a stream a write for
   * each.
   */
  void announce(Instant tick) {
    tell(
        it ->
            it.due(
                tick.equals(it.next()) || tick.isAfter(workflow.time().now().plus(NEAR))
                    ? tick
                    : Instant.EPOCH));
  }

  private String replay(Ticker ticker, Orders.Request request) {
    if (!ticker.recover(workflow.time().now())) {
      return "Nothing was replayed, because an unfinished run cannot be completed.";
    }
    Agenda agenda;
    try {
      agenda =
          new Replay(workflow, ticker.lease().state(), Set.of())
              .of(request.dataset(), request.run());
    } catch (MillraceException e) {
      return Failures.messageOf(e);
    }
    return agenda.items().isEmpty()
        ? "There was nothing to replay."
        : ticker.rework(agenda)
            ? "The replay is done. Rows that still fail stay among the rejects."
            : "The replay failed.";
  }

  private void say(Orders.Request request, String message) {
    tell(it -> it.to(request, StringUtils.abbreviate(message, 2000)));
  }

  /** Stores the answer if it has changed, or if Spark has started since. */
  private synchronized void tell(UnaryOperator<Orders.Answer> change) {
    Orders.Answer next = change.apply(answer.withSparkUi(workflow.engine().pages().orElse(null)));
    if (!next.equals(answer)) {
      next.write(setting.store(), workflow.name());
      answer = next;
    }
  }
}
