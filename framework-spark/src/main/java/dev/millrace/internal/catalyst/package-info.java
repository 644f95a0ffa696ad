/**
 * Every use that the engine makes of Spark's internal classes is in this package or below it. Each
 * subpackage gives its reason. These classes may need a change for a new version of Spark.
 */
@NullMarked
package dev.millrace.internal.catalyst;

import org.jspecify.annotations.NullMarked;
