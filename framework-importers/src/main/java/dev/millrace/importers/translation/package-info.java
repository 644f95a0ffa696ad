/** What both importers write. */
@NullMarked
package dev.millrace.importers.translation;

import org.jspecify.annotations.NullMarked;
