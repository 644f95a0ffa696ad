/** Works out the runs that go back to earlier input: backfills, and replays of rejects. */
@NullMarked
package dev.millrace.internal.rework;

import org.jspecify.annotations.NullMarked;
