/**
 * Drives Structured Streaming one micro-batch for each run. The public API can neither tie a
 * checkpoint to Millrace's decision, nor give back the rows that a watermark drops.
 */
@NullMarked
package dev.millrace.internal.catalyst.stream;

import org.jspecify.annotations.NullMarked;
