/** Who may see and do what. */
@NullMarked
package dev.millrace.ui.access;

import org.jspecify.annotations.NullMarked;
