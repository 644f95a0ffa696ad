/** What the Kafka source and the Kafka output share. */
@NullMarked
package dev.millrace.connectors.kafka;

import org.jspecify.annotations.NullMarked;
