/** Reads a table or a query through JDBC. */
@NullMarked
package dev.millrace.connectors.jdbc.source;

import org.jspecify.annotations.NullMarked;
