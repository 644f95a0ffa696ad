/** What the sources and outputs of Hive and Delta tables share. */
@NullMarked
package dev.millrace.support.tables;

import org.jspecify.annotations.NullMarked;
