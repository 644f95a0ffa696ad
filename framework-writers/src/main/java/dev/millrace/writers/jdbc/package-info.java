/** Tables of a database, written exactly once. */
@NullMarked
package dev.millrace.writers.jdbc;

import org.jspecify.annotations.NullMarked;
