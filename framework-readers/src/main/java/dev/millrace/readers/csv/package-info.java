/**
 * {@code format = csv}: delimited text. FastCSV finds the fields; this package finds the header and
 * the bad rows.
 */
@NullMarked
package dev.millrace.readers.csv;

import org.jspecify.annotations.NullMarked;
