/** {@code format = json}: JSON Lines, one array, or a sequence of documents. */
@NullMarked
package dev.millrace.readers.json;

import org.jspecify.annotations.NullMarked;
