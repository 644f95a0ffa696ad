package dev.millrace.spi;

/** The keys that mean the same for outputs to files and to servers. */
public final class OutputOptions {
  public static final Option<Boolean> LATEST_ONLY =
      Option.bool("latestOnly", "Allows new input to replace what earlier input gave.")
          .orElse(false);
  public static final Option<SchemaChange> SCHEMA_CHANGE =
      Option.choice("schemaChange", SchemaChange.class, "What to do about a new column.")
          .orElse(SchemaChange.FAIL);

  /** What happens when a run brings a column that earlier ones lacked. */
  public enum SchemaChange {
    FAIL,
    ADD
  }

  private OutputOptions() {}
}
