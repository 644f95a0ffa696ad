/** {@code format = json}. */
@NullMarked
package dev.millrace.writers.json;

import org.jspecify.annotations.NullMarked;
