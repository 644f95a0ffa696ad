/**
 * The commit protocol: plan, decide, publish and recover. It has no Spark types; {@link
 * dev.millrace.internal.run.ExecutionEngine} stands for Spark.
 */
@NullMarked
package dev.millrace.internal.run;

import org.jspecify.annotations.NullMarked;
