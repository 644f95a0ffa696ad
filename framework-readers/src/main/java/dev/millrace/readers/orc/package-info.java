/** {@code format = orc}. */
@NullMarked
package dev.millrace.readers.orc;

import org.jspecify.annotations.NullMarked;
