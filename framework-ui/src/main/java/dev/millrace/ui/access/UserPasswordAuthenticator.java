package dev.millrace.ui.access;

import java.io.IOException;
import java.util.Optional;

/** Knows users by their passwords. */
public interface UserPasswordAuthenticator {
  /** The role of a user; none if the name or the password is wrong, or the user has none. */
  Optional<WebUiUser.Role> verify(String name, String password) throws IOException;

  /**
   * A text that changes when a user's password or role does, or when the user is removed. It is the
   * same for all users if the directory can tell that only with the password.
   */
  default String revision(String name) throws IOException {
    return "";
  }
}
