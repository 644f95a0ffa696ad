package dev.millrace.connectors.jdbc.source;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.millrace.spi.source.SourceInput;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one run.
 *
 * @param after their values are greater than this; null for no limit
 * @param through and no greater than this; null for no limit
 * @param except values that are left for a later run
 * @param plus values that earlier runs have left, and that this one reads too
 */
record JdbcIncrementalValueRange(
    @JsonProperty("after") @Nullable String after,
    @JsonProperty("through") @Nullable String through,
    @JsonProperty("except") @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> except,
    @JsonProperty("plus") @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> plus) {
  public static final JdbcIncrementalValueRange ALL = new JdbcIncrementalValueRange(null, null);
  public static final JdbcIncrementalValueRange NONE = new JdbcIncrementalValueRange("", "");

  /** A stored span leaves out an empty list. */
  public JdbcIncrementalValueRange {
    except = requireNonNullElse(except, List.of());
    plus = requireNonNullElse(plus, List.of());
  }

  /** All rows between two values. */
  public JdbcIncrementalValueRange(@Nullable String after, @Nullable String through) {
    this(after, through, List.of(), List.of());
  }

  /** The rows that lie between two cursors. */
  public static JdbcIncrementalValueRange between(
      JdbcTableReadPosition from, JdbcTableReadPosition to) {
    List<String> released =
        from.skipped().stream().filter(value -> !to.skipped().contains(value)).toList();
    return Objects.equals(from.read(), to.read()) && released.isEmpty()
        ? NONE
        : new JdbcIncrementalValueRange(from.read(), to.read(), to.skipped(), released);
  }

  SourceInput asInput() {
    return SourceInput.of(!equals(NONE), this);
  }
}
