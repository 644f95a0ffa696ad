/** Writes a table of a Hive metastore. */
@NullMarked
package dev.millrace.writers.hive;

import org.jspecify.annotations.NullMarked;
