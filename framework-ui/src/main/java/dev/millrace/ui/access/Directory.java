package dev.millrace.ui.access;

import java.io.IOException;
import java.util.Optional;

/** Knows users by their passwords. */
public interface Directory {
  /** The role of a user; none if the name or the password is wrong, or the user has none. */
  Optional<User.Role> verify(String name, String password) throws IOException;
}
