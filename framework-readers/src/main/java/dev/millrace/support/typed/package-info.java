/** The scan behind every format that carries its own types and is read by Spark. */
@NullMarked
package dev.millrace.support.typed;

import org.jspecify.annotations.NullMarked;
