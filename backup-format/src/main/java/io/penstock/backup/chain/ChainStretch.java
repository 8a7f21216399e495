package io.penstock.backup.chain;

import io.penstock.backup.Link;
import io.penstock.backup.RestorePoint;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of a chain that has passed the guard.
 *
 * @param base the copy or the compaction that it starts from
 * @param last the last window that was checked
 * @param point the last restore point on it that is within the goal
 */
public record ChainStretch(Link base, Link last, @Nullable RestorePoint point) {}
