package dev.millrace.support.text;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import java.time.Instant;

/** Shows any record to a script as JSON. That form is not stored, and has no version. */
public final class ScriptOutputJsonFormatter {
  private static final ObjectMapper VIEWS =
      JsonMapper.builder()
          .addModule(new SimpleModule().addSerializer(Instant.class, ToStringSerializer.instance))
          .build();

  private ScriptOutputJsonFormatter() {}

  public static JsonNode of(Object value) {
    return VIEWS.valueToTree(value);
  }
}
