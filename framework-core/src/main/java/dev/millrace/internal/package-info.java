/** The implementation. Nothing under this package is API. */
@NullMarked
package dev.millrace.internal;

import org.jspecify.annotations.NullMarked;
