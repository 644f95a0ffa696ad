/** Numbers, names and failures as messages show them. */
@NullMarked
package dev.millrace.support.text;

import org.jspecify.annotations.NullMarked;
