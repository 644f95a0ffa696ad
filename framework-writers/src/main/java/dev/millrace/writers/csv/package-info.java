/** {@code format = csv}. */
@NullMarked
package dev.millrace.writers.csv;

import org.jspecify.annotations.NullMarked;
