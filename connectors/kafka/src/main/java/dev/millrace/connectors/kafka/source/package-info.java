/** Reads a Kafka topic. */
@NullMarked
package dev.millrace.connectors.kafka.source;

import org.jspecify.annotations.NullMarked;
