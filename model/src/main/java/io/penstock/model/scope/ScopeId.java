package io.penstock.model.scope;

import io.penstock.model.codec.Digest;
import java.io.Serializable;
import java.util.List;

/**
 * What checkpoints know a scope by, whatever its place in the pipeline file.
 *
 * @param key its stored name; empty for the one scope of a pipeline that names none
 * @param bits stand for it in keyed state
 */
public record ScopeId(String key, long bits) implements Serializable {
    public static final ScopeId UNNAMED = of("");

    public static ScopeId of(String key) {
        return new ScopeId(key, key.isEmpty() ? 0 : Digest.of(List.of(key)));
    }

    /** Stands for one of this scope's tables in a checkpoint. */
    public long tableKey(long table) {
        return bits ^ table;
    }
}
