/** JUnit 5 support for testing transactions. */
@NullMarked
package dev.millrace.testkit;

import org.jspecify.annotations.NullMarked;
