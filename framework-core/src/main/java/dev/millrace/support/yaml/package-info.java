/** Reads YAML with the line of each key. */
@NullMarked
package dev.millrace.support.yaml;

import org.jspecify.annotations.NullMarked;
