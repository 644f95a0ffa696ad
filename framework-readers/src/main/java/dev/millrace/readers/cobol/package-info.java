/** Binary records that a COBOL copybook describes. */
@NullMarked
package dev.millrace.readers.cobol;

import org.jspecify.annotations.NullMarked;
