package dev.millrace.readers.excel;

import static java.util.Objects.requireNonNullElse;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.apache.poi.openxml4j.opc.PackagePart;
import org.apache.poi.util.XMLHelper;

/**
 * Streams one XML part of an xlsx file. Elements and attributes go by their local names, which are
 * the same in the strict and the transitional form of the standard.
 */
final class XlsxXmlReader implements Closeable {
  private static final XMLInputFactory PARSERS = XMLHelper.newXMLInputFactory();
  private static final Pattern ESCAPE = Pattern.compile("_x([0-9A-Fa-f]{4})_");

  private final InputStream in;
  private final XMLStreamReader xml;

  XlsxXmlReader(PackagePart part) throws IOException, XMLStreamException {
    this.in = part.getInputStream();
    this.xml = PARSERS.createXMLStreamReader(in);
  }

  /**
   * Moves to the next element at any depth. False at the end of the element named {@code within}.
   */
  boolean next(String within) throws XMLStreamException {
    while (xml.hasNext()) {
      int event = xml.next();
      if (event == XMLStreamConstants.START_ELEMENT) {
        return true;
      }
      if (event == XMLStreamConstants.END_ELEMENT && is(within)) {
        return false;
      }
    }
    return false;
  }

  String name() {
    return xml.getLocalName();
  }

  boolean is(String element) {
    return name().equals(element);
  }

  String attribute(String name, String otherwise) {
    return requireNonNullElse(xml.getAttributeValue(null, name), otherwise);
  }

  /** Whether a boolean attribute is there and true. */
  boolean flag(String name) {
    return attribute(name, "").matches("1|true");
  }

  /** The text of this element. The standard writes a character that XML lacks as _x000D_. */
  String text() throws XMLStreamException {
    String text = xml.getElementText();
    return !text.contains("_x")
        ? text
        : ESCAPE
            .matcher(text)
            .replaceAll(
                code ->
                    Matcher.quoteReplacement(
                        Character.toString(Integer.parseInt(code.group(1), 16))));
  }

  /** The text of this shared or inline string: all of its runs, without phonetic readings. */
  String richText() throws XMLStreamException {
    String element = name();
    StringBuilder text = new StringBuilder();
    while (next(element)) {
      if (is("t")) {
        text.append(text());
      } else if (is("rPh")) {
        skip();
      }
    }
    return text.toString();
  }

  /** Moves to the end of this element. */
  void skip() throws XMLStreamException {
    String element = name();
    boolean inside = true;
    while (inside) {
      inside = next(element);
    }
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
