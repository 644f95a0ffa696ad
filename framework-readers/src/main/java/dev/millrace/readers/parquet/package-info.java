/** {@code format = parquet}. */
@NullMarked
package dev.millrace.readers.parquet;

import org.jspecify.annotations.NullMarked;
