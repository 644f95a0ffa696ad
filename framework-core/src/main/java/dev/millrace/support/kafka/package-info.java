/** What the Kafka source and the Kafka output share. */
@NullMarked
package dev.millrace.support.kafka;

import org.jspecify.annotations.NullMarked;
