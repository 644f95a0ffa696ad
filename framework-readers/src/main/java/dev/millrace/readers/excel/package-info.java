/** Excel workbooks, through Apache POI. */
@NullMarked
package dev.millrace.readers.excel;

import org.jspecify.annotations.NullMarked;
