/**
 * What the engine and the formats share of their work with Spark. It uses Spark's internal rows and
 * scans, because the public API cannot compute one DataFrame inside another's tasks.
 */
@NullMarked
package dev.millrace.support.spark;

import org.jspecify.annotations.NullMarked;
