package dev.millrace.support.spark;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.input.ClassLoaderObjectInputStream;
import org.apache.commons.lang3.SerializationUtils;

/**
 * Carries values between the driver and its tasks as bytes. An application may have chosen Kryo,
 * which cannot write Java records.
 */
public final class JavaSerialization {
  private JavaSerialization() {}

  public static byte[] pack(List<? extends Serializable> values) {
    return SerializationUtils.serialize(new ArrayList<>(values));
  }

  public static <T> List<T> unpack(byte[] bytes, Class<T> type) {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    try (ObjectInputStream in =
        new ClassLoaderObjectInputStream(loader, new ByteArrayInputStream(bytes))) {
      return ((List<?>) in.readObject()).stream().map(type::cast).toList();
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException("The driver and its executors run different code", e);
    }
  }
}
