package io.penstock.sinks.backup;

import io.penstock.backup.manifest.FileEntry;
import java.util.List;

/**
 * What a subtask tells the backup's writer of the first copy.
 *
 * @param rows how many more have come, for people
 * @param files those that have been stored
 */
record CopyNote(String lineage, long rows, List<FileEntry> files) {}
