package io.penstock.sinks.backup.window;

import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.parquet.StoredCommit;
import java.util.List;

/**
 * The open window, as a checkpoint holds it.
 *
 * @param manifest all of it so far; its files are stored, and its parent is the window that the checkpoint saw
 * @param firstAdvanceMillis when it first held anything, by this machine's clock; zero if it holds nothing
 * @param endIsRecorded whether its last commit is at its end
 * @param unconfirmed its last commits, which are in no file yet
 */
public record Draft(
        Manifest manifest, long firstAdvanceMillis, boolean endIsRecorded, List<StoredCommit> unconfirmed) {}
