/** Tells Prometheus and OpenLineage of a driver's runs. */
@NullMarked
package dev.millrace.internal.monitor;

import org.jspecify.annotations.NullMarked;
