/** The command line. */
@NullMarked
package dev.millrace.internal.cli;

import org.jspecify.annotations.NullMarked;
