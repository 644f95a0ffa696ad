/** What the operations give back. */
@NullMarked
package dev.millrace.operations.view;

import org.jspecify.annotations.NullMarked;
