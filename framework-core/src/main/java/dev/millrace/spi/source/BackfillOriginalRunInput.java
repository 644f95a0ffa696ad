package dev.millrace.spi.source;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * What an earlier run read of one source, for a backfill of that run.
 *
 * @param location that of the source's position after the run
 * @param partitions those that the run read whole
 * @param notes is told what the operator should know before agreeing to the backfill
 * @param missing is told of input that is no longer there, which refuses the backfill
 */
public record BackfillOriginalRunInput(
    long id,
    SourceInput input,
    String location,
    List<Map<String, String>> partitions,
    Consumer<String> notes,
    Consumer<String> missing) {}
