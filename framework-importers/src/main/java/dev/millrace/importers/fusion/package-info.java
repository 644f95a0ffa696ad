/** Translates a Fusion.yaml. */
@NullMarked
package dev.millrace.importers.fusion;

import org.jspecify.annotations.NullMarked;
