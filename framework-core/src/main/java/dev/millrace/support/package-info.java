/** Hadoop's file systems as Millrace uses them, secrets, and the clock. */
@NullMarked
package dev.millrace.support;

import org.jspecify.annotations.NullMarked;
