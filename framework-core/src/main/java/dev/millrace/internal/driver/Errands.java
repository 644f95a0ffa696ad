package dev.millrace.internal.driver;

import dev.millrace.MillraceException;
import dev.millrace.internal.rework.Replay;
import dev.millrace.internal.run.Agenda;
import dev.millrace.internal.run.Tick;
import dev.millrace.internal.run.Ticker;
import dev.millrace.internal.run.Workflow;
import dev.millrace.internal.state.Orders;
import dev.millrace.internal.state.StateStore;
import dev.millrace.support.Failures;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.StringUtils;

/** Carries out what operators ask of one workflow, while this driver holds its lease. */
final class Errands {
  private final Workflow workflow;
  private final Driver.Setting setting;
  private Orders.Answer answer;

  Errands(Workflow workflow, Driver.Setting setting) {
    this.workflow = workflow;
    this.setting = setting;
    this.answer = new Orders.Answer(setting.owner(), null, null, null, false);
  }

  /**
   * Does what is asked, lets the work that follows be cancelled, and says who has paused the
   * workflow.
   */
  Optional<String> obey(Ticker ticker) {
    StateStore store = setting.store();
    Orders orders = Orders.read(store, workflow.name());
    setting
        .interruption()
        .cancelWhen(
            () -> {
              tell(it -> it.at(true));
              return Orders.read(store, workflow.name()).cancels() > orders.cancels();
            });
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
    say(request, request.replay() ? replay(ticker, request) : run(ticker));
    return obey(ticker);
  }

  /** Says that nothing is under way. */
  void rest() {
    tell(it -> it.at(false));
  }

  /** An extra tick. The schedule stays as it is, and the upstreams are not passed over. */
  private String run(Ticker ticker) {
    Upstreams upstreams =
        Upstreams.look(
            setting.store(),
            workflow.config().dependencies().workflows(),
            ticker.lease().state().health(),
            Optional.empty());
    if (!upstreams.waiting().isEmpty()) {
      return "It did not run, because it waits for " + upstreams.reasons() + ". Run that first.";
    }
    Instant now = workflow.time().now();
    long before = ticker.lease().state().committed().sequence();
    if (!ticker.serve(new Tick(now, now, upstreams.tokens()), false)) {
      return "The run failed.";
    }
    return ticker.lease().state().committed().sequence() == before
        ? "There was nothing new to read."
        : "The run is done.";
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
        : ticker.rework(agenda) ? "The replay is done." : "The replay failed.";
  }

  private void say(Orders.Request request, String message) {
    tell(
        it ->
            new Orders.Answer(
                it.driver(),
                request.id(),
                StringUtils.abbreviate(message, 2000),
                it.sparkUi(),
                false));
  }

  /** Stores the answer if it has changed, or if Spark has started since. */
  private synchronized void tell(UnaryOperator<Orders.Answer> change) {
    Orders.Answer next =
        change.apply(
            new Orders.Answer(
                answer.driver(),
                answer.request(),
                answer.message(),
                workflow.engine().pages().orElse(null),
                answer.working()));
    if (!next.equals(answer)) {
      next.write(setting.store(), workflow.name());
      answer = next;
    }
  }
}
