/** Writes a table through JDBC. */
@NullMarked
package dev.millrace.connectors.jdbc.output;

import org.jspecify.annotations.NullMarked;
