package dev.millrace.spi;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A format that reads a table, whole or along a rising value. Millrace keeps how far it has read,
 * scans each run's rows once, and applies the rules.
 */
public interface TableSource extends Format {
  /**
   * Reads the settings of one source, and connects to nothing yet. It gives none only after a
   * problem has been recorded.
   *
   * @param schema the declared columns, or null if the source declares none
   */
  Optional<Connection> configure(Settings settings, @Nullable StructType schema, Site site);

  /** A format with its settings. Any method may throw a {@link dev.millrace.MillraceException}. */
  interface Connection {
    /** What it reads, as messages show it. */
    String describe();

    /** What lineage calls it. */
    default Place place() {
      return new Place("millrace", describe());
    }

    /** Whether its rows may come from a place, as those of a query that names a table do. */
    default boolean mayRead(Place other) {
      return place().namespace().equals(other.namespace())
          && place().name().equalsIgnoreCase(other.name());
    }

    /** How it finds new rows; none if each run reads all. */
    default Optional<Progress> progress() {
      return Optional.empty();
    }

    /**
     * For one that is read whole: what gives, from the variables, a text that differs whenever its
     * rows do. While that stays the same, the source is no reason to run.
     */
    default Optional<Function<Map<String, String>, String>> version() {
      return Optional.empty();
    }

    /**
     * The further datasets that it gives. A run reads them in this order, right after the source
     * itself.
     */
    default List<Part> parts() {
      return List.of();
    }

    /** The folders of the tables that it reads, if a workflow may be publishing there. */
    default List<URI> folders(SparkSession spark) {
      return List.of();
    }

    /** This connection, told which columns earlier runs have delivered as booleans. */
    default Connection keepingBooleans(Predicate<String> wasBoolean) {
      return this;
    }

    /** Describes the rows of a span, good or bad. */
    Scan read(SparkSession spark, Span span, Map<String, String> variables);
  }

  /**
   * A further dataset of a source.
   *
   * @param name follows the source's own, after an underscore
   * @param title what an output that takes all parts calls it
   */
  record Part(String name, String title, Connection connection) {}

  /** Follows a table's rising value. */
  interface Progress {
    /** It is stored, and differs whenever the same values would mean other rows. */
    String location(Map<String, String> variables);

    /** How far it is safe to read now. */
    Look look(Cursor from, Map<String, String> variables);

    /** The cursor at which all that the table holds now counts as read. */
    Cursor end(Map<String, String> variables);
  }

  /**
   * How far a table has been read.
   *
   * @param read the greatest value that runs have read; null before the first
   * @param seen a greater value, which is not yet safe to read
   * @param seenAt when it was first seen
   * @param skipped values up to {@code read} that runs have left out, because an open transaction
   *     could still write them
   * @param checkpoint null unless rows wait for transactions whose start is not known
   */
  record Cursor(
      @JsonProperty("read") @Nullable String read,
      @JsonProperty("seen") @Nullable String seen,
      @JsonProperty("seenAt") @Nullable Instant seenAt,
      @JsonProperty("skipped") @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> skipped,
      @JsonProperty("checkpoint") @JsonInclude(JsonInclude.Include.NON_NULL)
          @Nullable WriterCheckpoint checkpoint) {
    /** A stored cursor leaves out an empty list. */
    public Cursor {
      skipped = requireNonNullElse(skipped, List.of());
    }

    /** One that waits for no transaction. */
    public Cursor(@Nullable String read, @Nullable String seen, @Nullable Instant seenAt) {
      this(read, seen, seenAt, List.of(), null);
    }

    /** With no value in sight beyond this one. */
    public static Cursor at(@Nullable String read) {
      return new Cursor(read, null, null);
    }
  }

  /**
   * Dates the writing transactions whose start a database does not show. Once none with an id up to
   * {@code lastId} is open, all that are open began after {@code since}.
   */
  record WriterCheckpoint(
      @JsonProperty("since") Instant since, @JsonProperty("lastId") long lastId) {}

  /**
   * What a look at a table found.
   *
   * @param next the cursor once the safe rows are read
   * @param notes for the summary
   * @param heldBack whether rows wait for a transaction or a replica, which a note then names
   */
  record Look(Cursor next, List<String> notes, boolean heldBack) {
    /** One that nothing holds back. */
    public Look(Cursor next, List<String> notes) {
      this(next, notes, false);
    }
  }

  /**
   * The rows of one run.
   *
   * @param after their values are greater than this; null for no limit
   * @param through and no greater than this; null for no limit
   * @param except values that are left for a later run
   * @param plus values that earlier runs have left, and that this one reads too
   */
  record Span(
      @JsonProperty("after") @Nullable String after,
      @JsonProperty("through") @Nullable String through,
      @JsonProperty("except") @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> except,
      @JsonProperty("plus") @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> plus) {
    public static final Span ALL = new Span(null, null);
    public static final Span NONE = new Span("", "");

    /** A stored span leaves out an empty list. */
    public Span {
      except = requireNonNullElse(except, List.of());
      plus = requireNonNullElse(plus, List.of());
    }

    /** All rows between two values. */
    public Span(@Nullable String after, @Nullable String through) {
      this(after, through, List.of(), List.of());
    }

    /** The rows that lie between two cursors. */
    public static Span between(Cursor from, Cursor to) {
      List<String> released =
          from.skipped().stream().filter(value -> !to.skipped().contains(value)).toList();
      return Objects.equals(from.read(), to.read()) && released.isEmpty()
          ? NONE
          : new Span(from.read(), to.read(), to.skipped(), released);
    }
  }

  /**
   * The rows of a span.
   *
   * @param rows with the data columns, and the four of {@link dev.millrace.validation.Columns}
   * @param release frees what the scan has held, once it is over
   */
  record Scan(Dataset<Row> rows, Runnable release) {}
}
