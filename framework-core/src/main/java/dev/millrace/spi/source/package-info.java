/** The contract of every source. */
@NullMarked
package dev.millrace.spi.source;

import org.jspecify.annotations.NullMarked;
