/** Finds, reads and checks the config files. Nothing here starts Spark. */
@NullMarked
package dev.millrace.internal.config;

import org.jspecify.annotations.NullMarked;
