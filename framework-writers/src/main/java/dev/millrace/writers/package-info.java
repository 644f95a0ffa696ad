/** Output formats, one to a package, and what they share. */
@NullMarked
package dev.millrace.writers;

import org.jspecify.annotations.NullMarked;
