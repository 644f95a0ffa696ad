/** Runs other programs. */
@NullMarked
package dev.millrace.tasks.process;

import org.jspecify.annotations.NullMarked;
