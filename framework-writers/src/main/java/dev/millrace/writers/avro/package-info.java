/** {@code format = avro}. */
@NullMarked
package dev.millrace.writers.avro;

import org.jspecify.annotations.NullMarked;
