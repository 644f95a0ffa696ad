/** {@code format = orc}. */
@NullMarked
package dev.millrace.writers.orc;

import org.jspecify.annotations.NullMarked;
