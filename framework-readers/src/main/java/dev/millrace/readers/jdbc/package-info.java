/** Reads a table or a query through JDBC. */
@NullMarked
package dev.millrace.readers.jdbc;

import org.jspecify.annotations.NullMarked;
