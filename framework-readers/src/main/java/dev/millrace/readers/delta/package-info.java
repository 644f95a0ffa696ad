/** Reads a Delta table. */
@NullMarked
package dev.millrace.readers.delta;

import org.jspecify.annotations.NullMarked;
