package dev.millrace.internal.config;

import com.typesafe.config.ConfigObject;
import dev.millrace.spi.Option;
import dev.millrace.spi.SecretOptions;
import dev.millrace.spi.UiConfig;
import dev.millrace.spi.UiConfig.Ldap;
import dev.millrace.spi.UiConfig.SignIn;
import dev.millrace.spi.UiConfig.Store;
import dev.millrace.support.Secret;
import java.net.URL;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the app config's {@code ui}. */
final class UiConfigReader {
  private static final Option<ConfigObject> UI =
      StrictConfigBlock.option("ui", "The web UI. With this block, a driver serves it too.");
  private static final Option<Integer> PORT =
      Option.integer("port", 0, "Its port; 0 takes any that is free.")
          .map(MonitoringConfig::port)
          .orElse(14080);
  private static final Option<String> HOST =
      Option.string("host", "The address to listen on.").orElse("127.0.0.1");
  private static final Option<List<String>> HOST_NAMES =
      Option.strings("hostNames", "The names by which browsers reach it.").orElse(List.of());
  private static final Option<SignIn> LOGIN =
      Option.choice("login", SignIn.class, "How people prove who they are.").orElse(SignIn.TOKEN);
  private static final Option<String> USERS_FILE =
      Option.string("usersFile", "For login = file; relative to the config folder.")
          .orElse("users");
  private static final Option<String> KEY_STORE =
      Option.string("keyStore", "A PKCS12 or JKS file with the key for TLS.");
  private static final Option<String> TRUST_STORE =
      Option.string("trustStore", "One with the certificates that vouch for the LDAP server.");
  private static final SecretOptions KEY_PASSWORD =
      SecretOptions.of("keyStorePassword", "password of the keyStore");
  private static final SecretOptions TRUST_PASSWORD =
      SecretOptions.of("trustStorePassword", "password of the trustStore");
  private static final Option<Boolean> BEHIND_PROXY =
      Option.bool("behindProxy", "Says that a proxy ends TLS.").orElse(false);
  private static final Option<Duration> QUERY_TIMEOUT =
      Option.duration("queryTimeout", "The longest that a query or a preview may take.")
          .map(ScheduleConfig::positive)
          .orElse(Duration.ofSeconds(60));
  private static final Option<ConfigObject> LDAP =
      StrictConfigBlock.option("ldap", "For login = ldap.");
  private static final Option<String> URL =
      Option.string("url", "The server, as in \"ldaps://ldap.example.org\".");
  private static final Option<String> USER_DN =
      Option.string(
          "userDn", "A user's name there, as in \"uid={0},ou=people,dc=example,dc=org\".");
  private static final Option<List<String>> OPERATORS =
      Option.strings("operators", "The DNs of the groups whose members may act.").orElse(List.of());
  private static final Option<List<String>> VIEWERS =
      Option.strings("viewers", "The DNs of the groups whose members may look.").orElse(List.of());

  private UiConfigReader() {}

  static UiConfig read(StrictConfigBlock app, Optional<Path> configDir) {
    StrictConfigBlock ui = app.child(UI);
    Path folder = configDir.orElse(Path.of(""));
    SignIn login = ui.get(LOGIN);
    Optional<Secret> keyPassword = KEY_PASSWORD.find(ui);
    Optional<Secret> trustPassword = TRUST_PASSWORD.find(ui);
    UiConfig config =
        new UiConfig(
            app.has(UI),
            ui.get(HOST),
            ui.get(PORT),
            ui.get(HOST_NAMES),
            login,
            folder.resolve(ui.get(USERS_FILE)),
            ldap(ui, login),
            ui.find(KEY_STORE).map(file -> new Store(folder.resolve(file), keyPassword)),
            ui.find(TRUST_STORE).map(file -> new Store(folder.resolve(file), trustPassword)),
            ui.get(BEHIND_PROXY),
            ui.get(QUERY_TIMEOUT));
    boolean exposed = !UiConfig.isLoopback(config.host()) || config.behindProxy();
    if (exposed && login == SignIn.TOKEN) {
      ui.refuse(
          HOST,
          "other machines could reach it, so it needs a login. Set login = file or login = ldap");
    }
    if (exposed && config.keyStore().isEmpty() && !config.behindProxy()) {
      ui.refuse(
          HOST,
          "other machines could reach it, so it needs TLS. Set keyStore, or behindProxy = true if a"
              + " proxy ends TLS");
    }
    if (config.behindProxy() && config.hostNames().isEmpty()) {
      ui.refuse(BEHIND_PROXY, "behindProxy needs hostNames. Give the name that the proxy serves");
    }
    ui.finish();
    return config;
  }

  private static Optional<Ldap> ldap(StrictConfigBlock ui, SignIn login) {
    StrictConfigBlock block = ui.child(LDAP);
    Ldap ldap =
        new Ldap(
            block.find(URL).orElse(""),
            block.find(USER_DN).orElse(""),
            block.get(OPERATORS),
            block.get(VIEWERS));
    block.finish();
    if (login != SignIn.LDAP) {
      if (ui.has(LDAP)) {
        ui.refuse(LDAP, "ldap needs login = ldap. Set that, or remove this");
      }
      return Optional.empty();
    }
    Matcher url = Pattern.compile("ldap(s?)://([\\w.-]+)(:[0-9]+)?/?").matcher(ldap.url());
    if (!url.matches() || (url.group(1).isEmpty() && !UiConfig.isLoopback(url.group(2)))) {
      block.refuse(
          URL, "passwords go to this server, so url must be like \"ldaps://ldap.example.org\"");
    }
    if (!ldap.userDn().contains("{0}")
        || (ldap.operators().isEmpty() && ldap.viewers().isEmpty())) {
      block.refuse(
          USER_DN, "give userDn with {0} for the user's name, and a group in operators or viewers");
    }
    return Optional.of(ldap);
  }
}
