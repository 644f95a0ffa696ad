package dev.millrace.internal.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.RunReport;
import dev.millrace.internal.config.WorkflowConfig;
import dev.millrace.testing.Scratch;
import dev.millrace.testing.SteppedDriver;
import dev.millrace.testing.World;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Random schedules of arrivals, crashes, pauses and lost replies, with a reader downstream. */
class InterleavingTest {
  private static final int SEEDS = Integer.getInteger("seeds", 60);

  @TempDir(factory = Scratch.class)
  Path folder;

  @Test
  void everyScheduleEndsAsACleanRunWould() {
    int woken = IntStream.range(0, SEEDS).map(this::play).sum();

    assertThat(woken).as("times that a paused driver went on beside another").isGreaterThan(SEEDS);
  }

  private int play(int seed) {
    Random random = new Random(seed);
    World world = new World(folder.resolve("seed" + seed));
    world.persists = random.nextBoolean();
    WorkflowConfig config =
        world.config(
            World.WORKFLOW, random.nextBoolean() ? "" : "sources.fresh.maxFilesPerRun = 2");
    String lake = "\"faulty://" + world.root + "/w/lake\"";
    WorkflowConfig downstream =
        world.config(
            "down",
            "sources.fresh.path = " + lake + ", sources.all = null, outputs.snapshot = null");
    world.deliver("first", "0");
    world.run(config);
    List<SteppedDriver> drivers = new ArrayList<>();
    int woken = 0;
    for (int move = 0; move < 60; move++) {
      if (drivers.isEmpty()) {
        drivers.add(new SteppedDriver(world, config));
      }
      SteppedDriver driver = drivers.get(random.nextInt(drivers.size()));
      woken += drivers.size() > 1 && driver == drivers.get(0) ? 1 : 0;
      switch (random.nextInt(12)) {
        case 0, 1, 2 -> world.deliver("f" + move, move + "a", move + "b", "bad " + move);
        case 3 -> driver.kill();
        case 4 -> driver.loseNextReply();
        case 5, 6 -> {
          drivers.forEach(SteppedDriver::expire);
          drivers.add(new SteppedDriver(world, config));
        }
        case 7 -> readDownstream(world, downstream, seed);
        default -> driver.step(random.nextInt(60));
      }
      if (!driver.step(random.nextInt(25))) {
        drivers.remove(driver);
      }
    }
    drivers.forEach(SteppedDriver::finish);
    RunReport last;
    do {
      last = world.run(config);
    } while (last.outcome() == RunReport.Outcome.SUCCEEDED);
    world.assertClean("seed " + seed);
    readDownstream(world, downstream, seed);
    assertThat(world.rows("down/lake"))
        .as("downstream, seed %s", seed)
        .containsExactlyInAnyOrderElementsOf(world.rows("w/lake"));
    return woken;
  }

  /** The two rows of a file go to different partitions, so half a run would part them. */
  private static void readDownstream(World world, WorkflowConfig downstream, int seed) {
    boolean persists = world.persists;
    world.persists = false;
    assertThat(world.run(downstream).error()).isNull();
    world.persists = persists;
    List<String> rows = world.rows("down/lake");
    assertThat(rows).as("downstream, seed %s", seed).doesNotHaveDuplicates();
    assertThat(rows.stream().filter(row -> row.endsWith("a")).map(row -> row.replace('a', 'b')))
        .as("downstream, seed %s", seed)
        .containsExactlyInAnyOrderElementsOf(
            rows.stream().filter(row -> row.endsWith("b")).toList());
  }
}
