package dev.millrace.internal.state;

import dev.millrace.internal.config.ZooKeeperConfig;
import java.util.Arrays;
import java.util.List;
import javax.security.auth.login.Configuration;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.data.ACL;

/** Who may do what to new nodes. A driver that authenticates lets others only read its state. */
final class ZooKeeperAclProvider {
  private final boolean authenticated;

  ZooKeeperAclProvider(ZooKeeperConfig config) {
    this.authenticated = config.digest().isPresent() || hasSaslLogin();
  }

  /** For the application's own nodes. */
  List<ACL> own() {
    return othersMay(ZooDefs.Perms.READ);
  }

  /** For the nodes above them, under which other applications make theirs. */
  List<ACL> shared() {
    return othersMay(ZooDefs.Perms.READ | ZooDefs.Perms.CREATE);
  }

  private List<ACL> othersMay(int permissions) {
    // ZooKeeper asks the list whether it contains null, which List.of would refuse to answer.
    return authenticated
        ? Arrays.asList(
            new ACL(ZooDefs.Perms.ALL, ZooDefs.Ids.AUTH_IDS),
            new ACL(permissions, ZooDefs.Ids.ANYONE_ID_UNSAFE))
        : ZooDefs.Ids.OPEN_ACL_UNSAFE;
  }

  private static boolean hasSaslLogin() {
    ZKClientConfig client = new ZKClientConfig();
    String section =
        client.getProperty(
            ZKClientConfig.LOGIN_CONTEXT_NAME_KEY, ZKClientConfig.LOGIN_CONTEXT_NAME_KEY_DEFAULT);
    return client.isSaslClientEnabled()
        && Configuration.getConfiguration().getAppConfigurationEntry(section) != null;
  }
}
