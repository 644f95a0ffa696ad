/** Downloads, unpacks and copies files. */
@NullMarked
package dev.millrace.tasks.files;

import org.jspecify.annotations.NullMarked;
