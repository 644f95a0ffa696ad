package dev.millrace.internal.state;

class LocalFolderStateStoreTest extends StateStoreContract {
  @Override
  StateStore connect() {
    return new LocalFolderStateStore(folder.resolve("state"));
  }
}
