package dev.millrace.ui.access;

/** Someone who has proved who they are. A viewer may only look. */
public record WebUiUser(String name, Role role) {
  /** What a user may do. */
  public enum Role {
    VIEWER,
    OPERATOR
  }
}
