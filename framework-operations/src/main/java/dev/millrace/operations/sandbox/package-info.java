/** Runs a workflow in a temporary folder, and crashes its driver on purpose, for the testkit. */
@NullMarked
package dev.millrace.operations.sandbox;

import org.jspecify.annotations.NullMarked;
