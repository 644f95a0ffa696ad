/** What a plug-in implements. Plug-ins are found with {@link java.util.ServiceLoader}. */
@NullMarked
package dev.millrace.spi;

import org.jspecify.annotations.NullMarked;
