/** Writes a Kafka topic. */
@NullMarked
package dev.millrace.connectors.kafka.output;

import org.jspecify.annotations.NullMarked;
