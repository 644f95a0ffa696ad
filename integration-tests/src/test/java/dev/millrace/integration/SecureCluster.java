package dev.millrace.integration;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * A KDC, and an HDFS that admits only its users. Each of alice and bob has a keytab and a private
 * folder. Kerberos is switched on for a whole JVM, so this is a process of its own.
 */
final class SecureCluster {
  private SecureCluster() {}

  /** Takes the name node's port and a folder. */
  public static void main(String[] args) throws Exception {
    File folder = new File(args[1]);
    MiniKdc kdc = new MiniKdc(MiniKdc.createConf(), new File(folder, "kdc"));
    kdc.start();
    Files.copy(kdc.getKrb5conf().toPath(), folder.toPath().resolve("krb5.conf"));
    File keys = new File(folder, "hdfs.keytab");
    kdc.createPrincipal(keys, "hdfs/localhost", "HTTP/localhost");
    Configuration hadoop = new Configuration();
    hadoop.set("hadoop.security.authentication", "kerberos");
    for (String node : List.of("namenode", "datanode")) {
      hadoop.set("dfs." + node + ".kerberos.principal", "hdfs/localhost@EXAMPLE.COM");
      hadoop.set("dfs." + node + ".keytab.file", keys.toString());
    }
    hadoop.set("dfs.web.authentication.kerberos.principal", "HTTP/localhost@EXAMPLE.COM");
    hadoop.set("dfs.block.access.token.enable", "true");
    hadoop.set("dfs.data.transfer.protection", "authentication");
    hadoop.set("ignore.secure.ports.for.testing", "true");
    hadoop.set("dfs.datanode.hostname", "127.0.0.1");
    UserGroupInformation.setConfiguration(hadoop);
    FileSystem hdfs =
        new MiniDFSCluster.Builder(hadoop, new File(folder, "dfs"))
            .nameNodePort(Integer.parseInt(args[0]))
            .build()
            .getFileSystem();
    try (OutputStream out = hdfs.create(new Path("/alice/in/a.csv"))) {
      out.write("id,kind\n1,a\n2,b".getBytes(UTF_8));
    }
    for (String user : List.of("alice", "bob")) {
      kdc.createPrincipal(new File(folder, user + ".keytab"), user);
      Path home = new Path("/" + user);
      hdfs.mkdirs(home);
      hdfs.setOwner(home, user, user);
      hdfs.setPermission(home, new FsPermission("700"));
    }
    System.out.println("Serving");
    ProcessHandle.current().parent().orElseThrow().onExit().join();
    Runtime.getRuntime().halt(0);
  }
}
