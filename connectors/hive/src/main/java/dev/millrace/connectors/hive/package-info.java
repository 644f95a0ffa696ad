/** Reads and writes the tables of a Hive metastore. */
@NullMarked
package dev.millrace.connectors.hive;

import org.jspecify.annotations.NullMarked;
