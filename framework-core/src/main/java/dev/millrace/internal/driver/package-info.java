/** The long-running process: it takes leases, waits for ticks and upstreams, and retries. */
@NullMarked
package dev.millrace.internal.driver;

import org.jspecify.annotations.NullMarked;
