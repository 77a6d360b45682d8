package io.jshmem.names.store;

import java.io.IOException;

/** A step that reads or writes files. */
public interface IoAction {
  void run() throws IOException;
}
