/** Puts a loaded config together with Spark and the state store. */
@NullMarked
package dev.millrace.internal.application;

import org.jspecify.annotations.NullMarked;
