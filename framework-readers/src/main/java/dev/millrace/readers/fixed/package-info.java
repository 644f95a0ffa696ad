/** Lines whose fields lie at fixed positions. */
@NullMarked
package dev.millrace.readers.fixed;

import org.jspecify.annotations.NullMarked;
