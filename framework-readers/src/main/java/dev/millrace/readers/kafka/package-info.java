/** Reads Kafka topics. */
@NullMarked
package dev.millrace.readers.kafka;

import org.jspecify.annotations.NullMarked;
