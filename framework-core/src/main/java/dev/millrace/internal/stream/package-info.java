/** Runs a workflow's transactions on Structured Streaming, one micro-batch for each run. */
@NullMarked
package dev.millrace.internal.stream;

import org.jspecify.annotations.NullMarked;
