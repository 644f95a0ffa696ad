/** Flattens a graph in Gen3's layout into documents, as a mapping file says. */
@NullMarked
package dev.millrace.readers.graph;

import org.jspecify.annotations.NullMarked;
