/** The contract of every output. */
@NullMarked
package dev.millrace.spi.output;

import org.jspecify.annotations.NullMarked;
