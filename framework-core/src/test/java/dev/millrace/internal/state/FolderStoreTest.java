package dev.millrace.internal.state;

class FolderStoreTest extends StateStoreContract {
  @Override
  StateStore connect() {
    return new FolderStore(folder.resolve("state"));
  }
}
