/** Reads and writes Delta tables. */
@NullMarked
package dev.millrace.connectors.delta;

import org.jspecify.annotations.NullMarked;
