/** The transactions of the examples. */
@NullMarked
package dev.millrace.examples;

import org.jspecify.annotations.NullMarked;
