/** Writes Kafka topics. */
@NullMarked
package dev.millrace.writers.kafka;

import org.jspecify.annotations.NullMarked;
