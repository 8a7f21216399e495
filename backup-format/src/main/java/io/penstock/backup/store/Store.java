package io.penstock.backup.store;

import java.util.List;
import java.util.Optional;

/**
 * Named objects in a directory or under an S3 prefix. A reader sees an object whole or not at all, and a write that has
 * returned is durable. A key is relative, with slashes between its parts. Any thread may call.
 */
public interface Store extends AutoCloseable {
    /** Returns empty if there is no such object. Of a longer one it gives one byte more than the limit, and no more. */
    Optional<byte[]> read(String key, int limitBytes);

    /** Returns false, and changes nothing, if the key is taken by other bytes. */
    boolean create(String key, byte[] bytes);

    /** Writes whether or not the key is taken. */
    void replace(String key, byte[] bytes);

    /** Returns the keys of every object under a folder, at any depth, sorted. */
    List<String> list(String folder);

    /** Does nothing if there is no such object. */
    void delete(String key);

    /** Tries the store out, and refuses it if it lets a second create-only write through. */
    void requireCreateOnlyWrites();

    @Override
    void close();
}
