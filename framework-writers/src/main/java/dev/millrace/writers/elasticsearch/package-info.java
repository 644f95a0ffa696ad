/** Writes indices of Elasticsearch and OpenSearch, over their REST API. */
@NullMarked
package dev.millrace.writers.elasticsearch;

import org.jspecify.annotations.NullMarked;
