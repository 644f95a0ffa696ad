/** What clients such as the command line and the UI can do with an application. */
@NullMarked
package dev.millrace.operations;

import org.jspecify.annotations.NullMarked;
