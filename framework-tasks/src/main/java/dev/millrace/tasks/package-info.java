/** Work outside Spark, with one package for each family of tasks. */
@NullMarked
package dev.millrace.tasks;

import org.jspecify.annotations.NullMarked;
