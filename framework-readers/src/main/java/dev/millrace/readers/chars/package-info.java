/**
 * What the formats that are made of text share: strict decoding, lines, splits and typed values.
 */
@NullMarked
package dev.millrace.readers.chars;

import org.jspecify.annotations.NullMarked;
