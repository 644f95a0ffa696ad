/** {@code format = parquet}. */
@NullMarked
package dev.millrace.writers.parquet;

import org.jspecify.annotations.NullMarked;
