/** When a workflow's ticks fall. */
@NullMarked
package dev.millrace.internal.schedule;

import org.jspecify.annotations.NullMarked;
