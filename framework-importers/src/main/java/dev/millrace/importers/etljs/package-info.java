/** Translates an etl-js template. */
@NullMarked
package dev.millrace.importers.etljs;

import org.jspecify.annotations.NullMarked;
