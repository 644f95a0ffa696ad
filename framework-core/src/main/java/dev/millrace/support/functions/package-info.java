/** The functions that variables can be passed through. */
@NullMarked
package dev.millrace.support.functions;

import org.jspecify.annotations.NullMarked;
