/** What JDBC plug-ins share: settings, connections and names. */
@NullMarked
package dev.millrace.support.jdbc;

import org.jspecify.annotations.NullMarked;
