/** Plans backfills and replays, and lists rejects. */
@NullMarked
package dev.millrace.internal.rerun;

import org.jspecify.annotations.NullMarked;
