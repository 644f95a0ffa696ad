/** Turns the pipelines of other systems into workflow files. */
@NullMarked
package dev.millrace.importers;

import org.jspecify.annotations.NullMarked;
