package dev.millrace.testing;

import dev.millrace.MillraceException;
import dev.millrace.internal.config.WorkflowConfig;
import dev.millrace.internal.run.RunPlan;
import dev.millrace.spi.ConfigValues;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A test that has a {@link World}. */
public abstract class InWorld {
  protected World world;

  @BeforeEach
  void createWorld(@TempDir(factory = Scratch.class) Path folder) {
    world = new World(folder);
  }

  /** The workflow "w" with only its incremental source and the given further HOCON. */
  protected WorkflowConfig config(String hocon) {
    return config(World.WORKFLOW, hocon);
  }

  /** The same under another name. */
  protected WorkflowConfig config(String name, String hocon) {
    return world.config(name, "sources.all = null, outputs.snapshot = null\n" + hocon);
  }

  /** The rows in the output of "w". */
  protected List<String> lake() {
    return world.rows("w/lake");
  }

  /** Each report so far, as in "w succeeded 00:15:00". */
  protected List<String> reports() {
    return world.reports.stream()
        .map(
            it ->
                "%s %s %s"
                    .formatted(
                        it.workflow(),
                        ConfigValues.label(it.outcome()),
                        it.time().toString().substring(11, 19)))
        .toList();
  }

  /** Makes a step fail the first few times. */
  protected static Consumer<RunPlan> failing(int times) {
    AtomicInteger left = new AtomicInteger(times);
    return plan -> {
      if (left.getAndDecrement() > 0) {
        throw new MillraceException("boom");
      }
    };
  }
}
