/** The command line. It is a client of {@link dev.millrace.operations.Operations}. */
@NullMarked
package dev.millrace.cli;

import org.jspecify.annotations.NullMarked;
