package dev.millrace.internal.tasks;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Map;

/** What a task has remembered, as it is stored. */
public record StoredTaskState(@JsonProperty("entries") Map<String, String> entries) {}
