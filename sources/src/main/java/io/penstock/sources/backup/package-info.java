/** A backup as a source, so that a restore and a follower are the same job as a sync. */
@NullMarked
package io.penstock.sources.backup;

import org.jspecify.annotations.NullMarked;
