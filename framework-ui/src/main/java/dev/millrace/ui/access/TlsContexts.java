package dev.millrace.ui.access;

import dev.millrace.InvalidConfigException;
import dev.millrace.spi.UiConfig;
import dev.millrace.support.text.FailureMessages;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Collections;
import java.util.Optional;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** The UI's own key, and whom it trusts. */
public final class TlsContexts {
  private TlsContexts() {}

  public static SSLContext of(UiConfig config, Configuration hadoop) {
    String key = "keyStore";
    try {
      KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
      char[] password = password(config.keyStore(), hadoop);
      KeyStore own =
          config.keyStore().isEmpty()
              ? null
              : KeyStore.getInstance(config.keyStore().get().file().toFile(), password);
      if (own != null && !hasKey(own, password)) {
        throw new GeneralSecurityException("it holds no private key");
      }
      keys.init(own, password);
      key = "trustStore";
      TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
      trust.init(
          config.trustStore().isEmpty()
              ? null
              : KeyStore.getInstance(
                  config.trustStore().get().file().toFile(),
                  password(config.trustStore(), hadoop)));
      SSLContext tls = SSLContext.getInstance("TLS");
      tls.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
      return tls;
    } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
      throw new InvalidConfigException(
          "The %1$s of ui cannot be used (%2$s). Check it and %1$sPassword."
              .formatted(key, FailureMessages.describe(e)));
    }
  }

  private static boolean hasKey(KeyStore store, char @Nullable [] password)
      throws GeneralSecurityException {
    for (String alias : Collections.list(store.aliases())) {
      if (store.getKey(alias, password) != null) {
        return true;
      }
    }
    return false;
  }

  private static char @Nullable [] password(Optional<UiConfig.Store> store, Configuration hadoop) {
    return store
        .flatMap(UiConfig.Store::password)
        .map(it -> it.reveal(hadoop).toCharArray())
        .orElse(null);
  }
}
