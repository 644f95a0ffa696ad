/** Connections and names, for the JDBC source, the JDBC output and SQL tasks. */
@NullMarked
package dev.millrace.connectors.jdbc;

import org.jspecify.annotations.NullMarked;
