/** The web pages and their JSON API, on the JDK's own server. */
@NullMarked
package dev.millrace.ui;

import org.jspecify.annotations.NullMarked;
