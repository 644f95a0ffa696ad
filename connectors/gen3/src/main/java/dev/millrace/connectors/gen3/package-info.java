/** Reads a Gen3 data graph as documents. */
@NullMarked
package dev.millrace.connectors.gen3;

import org.jspecify.annotations.NullMarked;
