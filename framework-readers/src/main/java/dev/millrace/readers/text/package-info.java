/** {@code format = text}. */
@NullMarked
package dev.millrace.readers.text;

import org.jspecify.annotations.NullMarked;
