/** The part of a run that works on rows: validate, transform, stage and audit. */
@NullMarked
package dev.millrace.internal.spark;

import org.jspecify.annotations.NullMarked;
