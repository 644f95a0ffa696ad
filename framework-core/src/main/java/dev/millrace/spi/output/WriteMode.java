package dev.millrace.spi.output;

/** What a run does to a target's rows. */
public enum WriteMode {
  APPEND,
  REPLACE,
  REPLACE_PARTITIONS,
  UPSERT;

  /** Whether rows that a run does not bring are removed. */
  public boolean erases() {
    return this == REPLACE || this == REPLACE_PARTITIONS;
  }
}
