package dev.millrace.support;

import dev.millrace.MillraceException;
import dev.millrace.support.text.FailureMessages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;

/**
 * A password or key that a config gives as a value, in a file, or through Hadoop's credential
 * provider.
 */
public final class Secret {
  private final Form form;
  private final String key;
  private final String text;

  /** What the config's text is. */
  public enum Form {
    VALUE,
    FILE,
    ALIAS
  }

  /** The key is the one in the config that has the text. */
  public Secret(Form form, String key, String text) {
    this.form = form;
    this.key = key;
    this.text = text;
  }

  /** Reads it afresh, so that one which has been changed takes effect in the next run. */
  public String reveal(Configuration hadoop) {
    if (form == Form.VALUE) {
      return text;
    }
    try {
      if (form == Form.FILE) {
        return Files.readString(Path.of(text)).replaceAll("\\A\uFEFF|[\\r\\n]+\\z", "");
      }
      char[] stored = hadoop.getPasswordFromCredentialProviders(text);
      if (stored == null) {
        throw new MillraceException(
            "No credential provider has the %s \"%s\". Correct it, or set hadoop.security.credential.provider.path in hadoopConf."
                .formatted(key, text));
      }
      return new String(stored);
    } catch (IOException | InvalidPathException e) {
      throw new MillraceException(
          "Cannot read the %s %s (%s). Correct it."
              .formatted(key, text, FailureMessages.describe(e)),
          e);
    }
  }

  @Override
  public String toString() {
    return "***";
  }
}
