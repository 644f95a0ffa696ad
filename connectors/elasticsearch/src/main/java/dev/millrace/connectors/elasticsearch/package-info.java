/** Writes an index of Elasticsearch or OpenSearch. */
@NullMarked
package dev.millrace.connectors.elasticsearch;

import org.jspecify.annotations.NullMarked;
