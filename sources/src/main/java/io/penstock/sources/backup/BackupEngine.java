package io.penstock.sources.backup;

import io.penstock.backup.BackupAccess;
import io.penstock.backup.Link;
import io.penstock.backup.RestorePoint;
import io.penstock.model.Position;
import io.penstock.model.table.Scope;
import io.penstock.sources.Seed;
import io.penstock.sources.engine.ChangeSource;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.engine.LogStart;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives a chain's commits as a log. Its rows need no judge and no read-back, and its copy comes as a {@link Seed}. */
public final class BackupEngine implements ChangeSource {
    private static final long serialVersionUID = 1L;

    private final BackupAccess access;
    private final String until;

    /** Without a point, it follows the chain for ever. */
    public BackupEngine(BackupAccess access, @Nullable RestorePoint until) {
        this.access = access;
        this.until = (until == null
                        ? new ChainPosition(Integer.MAX_VALUE, ChainPosition.WHOLE, "")
                        : ChainPosition.of(until))
                .text();
    }

    /** Starts with the rows of the copy or compaction. */
    public static Seed seed(Link base, Scope scope) {
        ChainPosition start = new ChainPosition(base.window(), 0, base.hash());
        return new Seed(
                BackupRows.filesOf(base.manifest(), scope),
                new LogStart(start.text(), ""),
                start.next().text());
    }

    /** Goes on from what a target has stored. */
    public static Seed resume(String position, String horizon) {
        return new Seed(List.of(), new LogStart(position, ""), horizon);
    }

    /** Whether a position is the point that it was made to stop at. */
    public boolean isDone(String position) {
        return ChainPosition.parse(position).contains(ChainPosition.parse(until));
    }

    @Override
    public Position.Format positions() {
        return ChainPosition::parse;
    }

    @Override
    public LogReader openLog(Scope scope, LogStart start, Path spillDirectory) {
        return new ChainReader(access.open(), scope, ChainPosition.parse(start.position()), ChainPosition.parse(until));
    }
}
