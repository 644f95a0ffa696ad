/** Turns text into typed values and checks rows. It knows nothing of runs, files or state. */
@NullMarked
package dev.millrace.validation;

import org.jspecify.annotations.NullMarked;
