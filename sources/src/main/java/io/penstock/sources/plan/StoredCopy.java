package io.penstock.sources.plan;

import io.penstock.sources.engine.LogArchive;
import io.penstock.sources.engine.StoredRows;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What a source can take from a backup.
 *
 * @param seed takes the place of the source's own copy, when there is no state to restore
 * @param archive stands in for log that the source has discarded
 */
public record StoredCopy(
        StoredRows.Factory rows,
        @Nullable Seed seed,
        @Nullable LogArchive archive) implements Serializable {}
