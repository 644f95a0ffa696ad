/** Measurements of speed and memory. Each prints its figures beside their targets. */
@NullMarked
package dev.millrace.benchmarks;

import org.jspecify.annotations.NullMarked;
