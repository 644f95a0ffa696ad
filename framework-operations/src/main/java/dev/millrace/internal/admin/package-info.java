/** What an operator sees of a workflow's state, and the repairs that they can make to it. */
@NullMarked
package dev.millrace.internal.admin;

import org.jspecify.annotations.NullMarked;
