/** What an application uses: the transactions that it writes, and the ways to run a workflow. */
@NullMarked
package dev.millrace;

import org.jspecify.annotations.NullMarked;
