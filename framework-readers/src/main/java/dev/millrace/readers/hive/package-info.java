/** Reads a table of a Hive metastore. */
@NullMarked
package dev.millrace.readers.hive;

import org.jspecify.annotations.NullMarked;
