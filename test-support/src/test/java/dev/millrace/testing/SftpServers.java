package dev.millrace.testing;

import java.security.KeyPair;
import java.util.List;
import org.apache.sshd.common.file.virtualfs.VirtualFileSystemFactory;
import org.apache.sshd.common.keyprovider.KeyPairProvider;
import org.apache.sshd.server.SshServer;
import org.apache.sshd.sftp.server.SftpSubsystemFactory;

/** Real SFTP servers on loopback. */
public final class SftpServers {
  private SftpServers() {}

  /** A server of the folder "served", not yet started. The key is its own and that of its user. */
  public static SshServer sftp(Project project, KeyPair key) {
    SshServer server = SshServer.setUpDefaultServer();
    server.setHost("127.0.0.1");
    server.setKeyPairProvider(KeyPairProvider.wrap(key));
    server.setPasswordAuthenticator((user, password, session) -> password.equals("open-sesame"));
    server.setPublickeyAuthenticator((user, given, session) -> given.equals(key.getPublic()));
    server.setSubsystemFactories(List.of(new SftpSubsystemFactory()));
    server.setFileSystemFactory(new VirtualFileSystemFactory(project.folder.resolve("served")));
    return server;
  }
}
