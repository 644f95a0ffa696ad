/** Finding new files, and publishing staged ones. Nothing here uses Spark. */
@NullMarked
package dev.millrace.internal.files;

import org.jspecify.annotations.NullMarked;
