/** The source and the output of files: the ledger, listings, staging and publishing. */
@NullMarked
package dev.millrace.internal.files;

import org.jspecify.annotations.NullMarked;
