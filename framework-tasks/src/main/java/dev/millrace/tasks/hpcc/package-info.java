/** Works with HPCC Systems, through its client tools. */
@NullMarked
package dev.millrace.tasks.hpcc;

import org.jspecify.annotations.NullMarked;
