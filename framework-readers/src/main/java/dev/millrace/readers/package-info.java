/** Source formats, one to a package. */
@NullMarked
package dev.millrace.readers;

import org.jspecify.annotations.NullMarked;
