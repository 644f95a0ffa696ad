/**
 * Reads Spark's logical plans, because only a plan tells whether a result depends on the order of
 * its rows, on a masked column, or on how the input is split into runs.
 */
@NullMarked
package dev.millrace.internal.catalyst.analysis;

import org.jspecify.annotations.NullMarked;
