/**
 * Looks at a workflow without changing anything: where it stands, what it would do, and its rows.
 */
@NullMarked
package dev.millrace.internal.inspect;

import org.jspecify.annotations.NullMarked;
