/**
 * A workflow's state: one small record under a lease, and the immutable files that it points to.
 */
@NullMarked
package dev.millrace.internal.state;

import org.jspecify.annotations.NullMarked;
