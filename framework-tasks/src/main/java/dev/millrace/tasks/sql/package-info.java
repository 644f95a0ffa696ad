/** Runs SQL, through JDBC or MySQL's own clients. */
@NullMarked
package dev.millrace.tasks.sql;

import org.jspecify.annotations.NullMarked;
