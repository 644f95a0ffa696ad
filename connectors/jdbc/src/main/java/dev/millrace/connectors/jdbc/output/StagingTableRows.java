package dev.millrace.connectors.jdbc.output;

import static java.util.stream.Collectors.joining;

import dev.millrace.connectors.jdbc.JdbcSession;
import dev.millrace.connectors.jdbc.TableName;
import java.util.List;
import java.util.stream.Stream;

/**
 * Rows that wait in a staging table.
 *
 * @param attempts the attempts of tasks whose rows count
 */
record StagingTableRows(TableName table, List<JdbcSession.Column> columns, List<Long> attempts) {
  /** The condition for the rows that count, where the table's alias is "s". */
  String condition() {
    return "s.%s IN (%s)"
        .formatted(
            StagingTable.ATTEMPT,
            Stream.concat(Stream.of(-1L), attempts.stream())
                .map(String::valueOf)
                .collect(joining(", ")));
  }
}
