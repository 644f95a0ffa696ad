/** The scan behind every format that Millrace parses itself, one record at a time. */
@NullMarked
package dev.millrace.support.records;

import org.jspecify.annotations.NullMarked;
