/** What plug-ins share: file access, and work spread over files. */
@NullMarked
package dev.millrace.support;

import org.jspecify.annotations.NullMarked;
