package dev.millrace.ui;

import dev.millrace.internal.rework.Rejects;
import dev.millrace.internal.state.Orders;
import dev.millrace.internal.state.StateStore;
import dev.millrace.ui.access.User;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.StringUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes an operator's orders to a workflow's driver, through the state store. */
record Actions(StateStore store) {
  private static final Logger LOG = LoggerFactory.getLogger(Actions.class);

  /** What an order has led to so far. */
  record Receipt(String message) {}

  Receipt take(String workflow, String action, User user, Rejects.Filter which) {
    String message =
        switch (action) {
          case "pause" ->
              change(
                  workflow,
                  orders -> orders.paused(user.name()),
                  "It is paused. A run that is under way goes on.");
          case "resume" -> change(workflow, orders -> orders.paused(null), "It is resumed.");
          case "cancel" -> {
            if (Orders.Answer.ofOwner(store, workflow).filter(Orders.Answer::working).isEmpty()) {
              throw new Refusal(
                  Refusal.CONFLICT,
                  "No driver has a run under way that can be cancelled. Stop a backfill or replay"
                      + " where it was started.");
            }
            yield change(
                workflow, Orders::cancelling, "The driver is asked to cancel what is under way.");
          }
          default ->
              ask(
                  workflow,
                  new Orders.Request(
                      UUID.randomUUID().toString(),
                      driver(workflow),
                      action.equals("replay"),
                      which.dataset(),
                      which.run()));
        };
    LOG.info(
        "{} asked for \"{}\" of workflow {}",
        StringUtils.normalizeSpace(user.name()),
        action,
        workflow);
    return new Receipt(message);
  }

  private String ask(String workflow, Orders.Request request) {
    return change(
        workflow,
        orders -> {
          if (orders.openFor(request.driver(), Orders.Answer.read(store, workflow)).isPresent()) {
            throw new Refusal(
                Refusal.CONFLICT,
                "The driver has not yet taken up the last request. Wait for that.");
          }
          return orders.asking(request);
        },
        request.replay()
            ? "The driver is asked to replay the rejects."
            : "The driver is asked to run it.");
  }

  private String change(String workflow, UnaryOperator<Orders> change, String message) {
    Orders.change(store, workflow, change);
    return message;
  }

  private String driver(String workflow) {
    return Orders.Answer.ofOwner(store, workflow)
        .filter(it -> it.next() != null)
        .map(Orders.Answer::driver)
        .orElseThrow(
            () ->
                new Refusal(
                    Refusal.CONFLICT,
                    "No driver runs \"%1$s\" by a schedule. Start one with \"millrace run --workflow %1$s\"; with a schedule it stays, and takes orders."
                        .formatted(workflow)));
  }
}
