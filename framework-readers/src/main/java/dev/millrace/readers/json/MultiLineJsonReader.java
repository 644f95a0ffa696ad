package dev.millrace.readers.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.readers.chars.FileSplitCharacterReader;
import dev.millrace.spi.BadFileException;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import java.net.URI;

/**
 * JSON that is one array, or values that are spread over lines. It is read as a stream, one element
 * at a time. After a syntax error no next row can be found, so that fails the file.
 */
final class MultiLineJsonReader implements JsonValueIterator {
  private final URI file;
  private final JsonParser parser;
  private JsonNode value = MAPPER.missingNode();
  private long line = 1;
  private long charsOfValue;

  MultiLineJsonReader(Reader text, URI file) throws IOException {
    this.file = file;
    this.parser =
        MAPPER.createParser(
            new FilterReader(text) {
              @Override
              public int read(char[] buffer, int offset, int length) throws IOException {
                if (charsOfValue > FileSplitCharacterReader.MAX_RECORD) {
                  throw FileSplitCharacterReader.tooLong(file, line);
                }
                int count = super.read(buffer, offset, length);
                charsOfValue += Math.max(0, count);
                return count;
              }
            });
  }

  @Override
  public boolean next() throws IOException {
    try {
      JsonToken token = parser.nextToken();
      while (token == JsonToken.END_ARRAY
          || (token == JsonToken.START_ARRAY && parser.getParsingContext().getParent().inRoot())) {
        token = parser.nextToken();
      }
      if (token == null) {
        return false;
      }
      line = parser.currentTokenLocation().getLineNr();
      charsOfValue = 0;
      value = MAPPER.readTree(parser);
      return true;
    } catch (JsonProcessingException e) {
      throw new BadFileException(
          file,
          "line %s %s. Fix the file"
              .formatted(parser.currentLocation().getLineNr(), JsonValueIterator.describe(e)));
    }
  }

  @Override
  public JsonNode value() {
    return value;
  }

  @Override
  public long line() {
    return line;
  }

  @Override
  public String raw() {
    return value.toString();
  }

  @Override
  public void close() throws IOException {
    parser.close();
  }
}
