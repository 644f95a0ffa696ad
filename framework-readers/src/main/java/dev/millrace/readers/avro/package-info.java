/** {@code format = avro}. */
@NullMarked
package dev.millrace.readers.avro;

import org.jspecify.annotations.NullMarked;
