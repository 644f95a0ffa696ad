/** Runs lists of tasks: their order, time limits, retries and results. */
@NullMarked
package dev.millrace.internal.tasks;

import org.jspecify.annotations.NullMarked;
