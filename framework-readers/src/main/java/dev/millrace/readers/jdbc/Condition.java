package dev.millrace.readers.jdbc;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** What follows FROM in a query, with the values of its parameters. */
record Condition(String sql, List<Serializable> values) implements Serializable {
  Condition(String sql) {
    this(sql, List.of());
  }

  Condition and(String more, Serializable... itsValues) {
    return new Condition(
        sql + " AND (" + more + ")",
        Stream.concat(values.stream(), Arrays.stream(itsValues)).toList());
  }
}
