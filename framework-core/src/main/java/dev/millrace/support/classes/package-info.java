/** Classes and Java code that a config names or holds. */
@NullMarked
package dev.millrace.support.classes;

import org.jspecify.annotations.NullMarked;
