package dev.millrace.spi;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.MillraceException;
import dev.millrace.support.StoredJson;
import dev.millrace.support.text.FailureMessages;
import org.jspecify.annotations.Nullable;

/**
 * A value that a connector stores in Millrace's state, and that only the connector reads. It is a
 * record whose components have Jackson's {@code @JsonProperty}, or a text, list or map of such
 * values.
 */
public final class ConnectorStateValue {
  private @Nullable JsonNode json;
  private @Nullable Object value;

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  private ConnectorStateValue(@Nullable JsonNode json) {
    this.json = json;
  }

  /** The value must hold no secret, and must not change afterwards. */
  public static ConnectorStateValue of(Object value) {
    ConnectorStateValue stored = new ConnectorStateValue(null);
    stored.value = value;
    return stored;
  }

  /** The value as the type that it was stored with. */
  public synchronized <T> T as(Class<T> type) {
    if (!type.isInstance(value)) {
      try {
        value = StoredJson.MAPPER.treeToValue(json(), type);
      } catch (JsonProcessingException e) {
        throw new MillraceException(
            "The state holds a record that today's format of the source or output cannot read (%s). Restore the earlier format in the config."
                .formatted(FailureMessages.describe(e)),
            e);
      }
    }
    return type.cast(value);
  }

  @JsonValue
  public synchronized JsonNode json() {
    if (json == null) {
      json = StoredJson.MAPPER.valueToTree(value);
    }
    return json;
  }

  /** A number that has been read back may have a smaller type, so the texts are compared. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ConnectorStateValue stored && toString().equals(stored.toString());
  }

  @Override
  public int hashCode() {
    return toString().hashCode();
  }

  @Override
  public String toString() {
    return json().toString();
  }
}
