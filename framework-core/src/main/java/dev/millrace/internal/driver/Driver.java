package dev.millrace.internal.driver;

import dev.millrace.RunListener;
import dev.millrace.WaitExpiredException;
import dev.millrace.internal.run.Interruption;
import dev.millrace.internal.run.Workflow;
import dev.millrace.internal.schedule.Time;
import dev.millrace.internal.state.StateStore;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Runs workflows on one thread, in dependency order, so that no two runs ever overlap. */
public final class Driver {
  private final Setting setting;
  private final Time time;
  private final List<Duty> duties;

  /**
   * What all of a driver's workflows share.
   *
   * @param owner names this driver to others
   * @param once whether to run once, whatever the schedules say
   * @param time the time of that one run, if it is not the present
   * @param maxWait how long to wait for a lease or an upstream, if not for ever
   */
  public record Setting(
      StateStore store,
      String owner,
      RunListener listener,
      Interruption interruption,
      boolean once,
      Optional<Instant> time,
      Optional<Duration> maxWait) {}

  /** Each workflow comes after those that it depends on. */
  public Driver(List<Workflow> workflows, Setting setting, Time time) {
    this.setting = setting;
    this.time = time;
    this.duties = workflows.stream().map(workflow -> new Duty(workflow, setting)).toList();
  }

  /**
   * Returns when every workflow has had its one run, when a stream gives up, or when the driver is
   * told to stop.
   */
  public void run() {
    List<String> stuck = new ArrayList<>();
    while (!setting.interruption().isRequested()) {
      Instant wake = Instant.MAX;
      for (Duty duty : duties) {
        if (!duty.isFinished() && !setting.interruption().isRequested()) {
          Instant next = turn(duty, stuck);
          wake = duty.isFinished() ? wake : Collections.min(List.of(wake, next));
        }
      }
      if (duties.stream().allMatch(Duty::isFinished)
          || duties.stream().anyMatch(Duty::hasGivenUp)) {
        break;
      }
      Instant now = time.now();
      if (wake.isAfter(now)) {
        // The pause is bounded so that an order, a suspended machine, or a clock that is set, waits
        // little.
        time.pause(
            Duration.between(
                now, Collections.min(List.of(wake, now.plus(setting.store().longestSilence())))),
            setting.store().changes());
      }
    }
    if (!stuck.isEmpty()) {
      throw new WaitExpiredException(String.join("\n", stuck));
    }
  }

  /**
   * A one-time workflow goes after its one-time upstreams in this driver, and never outwaits them.
   */
  private Instant turn(Duty duty, List<String> stuck) {
    List<Duty> upstreams =
        duties.stream()
            .filter(other -> duty.runsOnce() && other.runsOnce() && duty.dependsOn(other))
            .toList();
    if (!upstreams.stream().allMatch(Duty::isFinished)) {
      return Instant.MAX;
    }
    Optional<Duty> failed = upstreams.stream().filter(Duty::hasFailed).findFirst();
    if (failed.isPresent()) {
      duty.failBecauseOf(failed.get());
      return Instant.MAX;
    }
    Instant next = duty.step();
    if (upstreams.stream().anyMatch(upstream -> duty.waitsFor().contains(upstream.name()))) {
      stuck.add(
          "Workflow \"%s\" did not run: it waits for %s."
              .formatted(duty.name(), duty.waitingReason()));
      duty.finish();
    }
    return next;
  }
}
