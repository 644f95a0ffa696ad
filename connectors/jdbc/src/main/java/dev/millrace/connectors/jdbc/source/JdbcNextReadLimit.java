package dev.millrace.connectors.jdbc.source;

import java.util.List;

/**
 * What a look at a table found.
 *
 * @param next the cursor once the safe rows are read
 * @param notes for the summary
 * @param heldBack whether rows wait for a transaction or a replica, which a note then names
 */
record JdbcNextReadLimit(JdbcTableReadPosition next, List<String> notes, boolean heldBack) {
  /** One that nothing holds back. */
  public JdbcNextReadLimit(JdbcTableReadPosition next, List<String> notes) {
    this(next, notes, false);
  }
}
