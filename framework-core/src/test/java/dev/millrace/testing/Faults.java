package dev.millrace.testing;

/** Is called before and after each thing that a driver does to the world outside it. */
@FunctionalInterface
public interface Faults {
  /** May throw a {@link Crash}, or hold the driver up. */
  void at(String point);

  /** The end of a driver's process. Nothing in the product catches it. */
  final class Crash extends Error {
    Crash(String point) {
      super(point, null, false, false);
    }
  }
}
