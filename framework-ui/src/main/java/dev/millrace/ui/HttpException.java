package dev.millrace.ui;

import dev.millrace.MillraceException;

/** An answer other than success, with what to do. */
final class HttpException extends MillraceException {
  static final int BAD_REQUEST = 400;
  static final int UNKNOWN_USER = 401;
  static final int FORBIDDEN = 403;
  static final int NOT_FOUND = 404;
  static final int WRONG_METHOD = 405;
  static final int CONFLICT = 409;
  static final int TOO_LARGE = 413;
  static final int TOO_MANY = 429;
  static final int UNAVAILABLE = 503;
  static final int TOO_SLOW = 504;

  private final int status;

  HttpException(int status, String message) {
    super(message);
    this.status = status;
  }

  int status() {
    return status;
  }
}
