/** YAML with line numbers, for mapping files and importers. */
@NullMarked
package dev.millrace.readers.yaml;

import org.jspecify.annotations.NullMarked;
