package dev.millrace.testkit;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Pairs as many expected rows with actual ones as can be. With a tolerance a row may suit several,
 * so taking the first that suits could leave a false difference.
 */
final class ExpectedToActualRowMatcher {
  private final List<RowAssertionValue> expected;
  private final List<RowAssertionValue> actual;
  private final BigDecimal tolerance;
  private final Map<Object, List<Integer>> candidates = new HashMap<>();
  private final Map<Integer, Integer> expectedOf = new HashMap<>();

  private ExpectedToActualRowMatcher(
      List<RowAssertionValue> expected, List<RowAssertionValue> actual, BigDecimal tolerance) {
    this.expected = expected;
    this.actual = actual;
    this.tolerance = tolerance;
  }

  /** For the index of each actual row that has a partner, that of the expected one. */
  static Map<Integer, Integer> of(
      List<RowAssertionValue> expected, List<RowAssertionValue> actual, BigDecimal tolerance) {
    ExpectedToActualRowMatcher pairing =
        new ExpectedToActualRowMatcher(expected, actual, tolerance);
    for (int row = 0; row < actual.size(); row++) {
      pairing
          .candidates
          .computeIfAbsent(pairing.key(actual.get(row)), key -> new ArrayList<>())
          .add(row);
    }
    for (int row = 0; row < expected.size(); row++) {
      pairing.place(row, new HashSet<>());
    }
    return pairing.expectedOf;
  }

  /** Takes a free partner, or else one whose present partner can move on. */
  private boolean place(int row, Set<Integer> tried) {
    RowAssertionValue wanted = expected.get(row);
    List<Integer> alike = candidates.getOrDefault(key(wanted), List.of());
    Optional<Integer> partner =
        alike.stream()
            .filter(it -> !expectedOf.containsKey(it) && wanted.matches(actual.get(it), tolerance))
            .findFirst();
    if (partner.isEmpty() && tolerance.signum() > 0 && !wanted.fractions().isEmpty()) {
      partner =
          alike.stream()
              .filter(
                  it ->
                      wanted.matches(actual.get(it), tolerance)
                          && tried.add(it)
                          && place(requireNonNull(expectedOf.get(it)), tried))
              .findFirst();
    }
    partner.ifPresent(it -> expectedOf.put(it, row));
    return partner.isPresent();
  }

  private Object key(RowAssertionValue row) {
    // Adding zero makes the two zeros one.
    return Arrays.asList(
        row.shape(),
        tolerance.signum() > 0
            ? null
            : row.fractions().stream().map(it -> it.doubleValue() + 0.0).toList());
  }
}
