/** Which records of a topic are new, and which of them a run takes. */
@NullMarked
package dev.millrace.internal.offsets;

import org.jspecify.annotations.NullMarked;
