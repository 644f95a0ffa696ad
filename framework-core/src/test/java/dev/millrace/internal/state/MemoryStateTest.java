package dev.millrace.internal.state;

import dev.millrace.testing.MemoryState;

class MemoryStateTest extends StateStoreContract {
  private final MemoryState state = new MemoryState();

  @Override
  StateStore connect() {
    return state.connect(point -> {});
  }
}
