package dev.millrace.testing;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The example that the README runs. */
public final class OrdersExample {
  private OrdersExample() {}

  /** Copies the example into a project, as its workflow "w". */
  public static void copyInto(Project project) {
    Path example = Project.ROOT.resolve("examples/orders");
    for (String file : List.of("in/2024-03-01.csv", "in/2024-03-02.csv", "later/2024-03-03.csv")) {
      project.write(file, World.io(() -> Files.readAllBytes(example.resolve(file))));
    }
    project.write("w.conf", World.io(() -> Files.readAllBytes(example.resolve("orders.conf"))));
  }
}
