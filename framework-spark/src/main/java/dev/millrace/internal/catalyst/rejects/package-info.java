/**
 * Divides rows into accepted and rejected ones inside the tasks that parse them. With the public
 * API that would take a second scan, or a copy of each row.
 */
@NullMarked
package dev.millrace.internal.catalyst.rejects;

import org.jspecify.annotations.NullMarked;
