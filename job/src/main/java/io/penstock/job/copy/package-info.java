/** A one-off copy: one snapshot of the source, into targets and backups, without Flink or a log. */
@NullMarked
package io.penstock.job.copy;

import org.jspecify.annotations.NullMarked;
