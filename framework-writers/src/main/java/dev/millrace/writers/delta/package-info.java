/** Writes a Delta table. */
@NullMarked
package dev.millrace.writers.delta;

import org.jspecify.annotations.NullMarked;
