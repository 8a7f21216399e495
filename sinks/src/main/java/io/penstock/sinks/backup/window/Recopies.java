package io.penstock.sinks.backup.window;

import static java.util.Objects.requireNonNull;

import io.penstock.backup.Backup;
import io.penstock.backup.BackupAccess;
import io.penstock.backup.Link;
import io.penstock.backup.chain.RecopyComparison;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.write.Abridgement;
import io.penstock.backup.write.WindowWriter;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.model.time.Task;
import io.penstock.sinks.destination.SinkContext;
import io.penstock.sinks.destination.SinkPosition;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The tables that the open window copies again, with the columns that they had. The window has a truncate and all of their rows, so it is right however it comes
 * to be published. When the copies have ended, another thread writes an {@link Abridgement} of it, which is published in its place if it is ready in time.
 */
final class Recopies implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Recopies.class);
    /** The backup gains no restore point meanwhile. A longer copy is given more time. */
    private static final Duration LEAST_PATIENCE = Duration.ofMinutes(2);

    private static final int PATIENCE_PER_COPY = 3;
    /** This bounds for how long a window that must close holds the scope up, and how large it can be for that to be tried. */
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

    private static final long MAX_AWAITED_CHANGES = 3_000_000;
    /** At most so many of the changes that came while the other thread worked are added on the scope's own thread. */
    private static final long MAX_LATE_CHANGES = 50_000;

    private final BackupAccess access;
    private final SinkContext context;
    private final Link parent;
    private final Map<String, Long> copies;
    private @Nullable Task<Optional<Abridgement>> task;
    private long dueNanos;

    /** The tables come by label. */
    Recopies(BackupAccess access, SinkContext context, Link parent, Manifest window, List<String> tables) {
        this.access = access;
        this.context = context;
        this.parent = parent;
        this.copies = new TreeMap<>(window.copies());
        copies.keySet().retainAll(tables);
    }

    List<String> tables() {
        return List.copyOf(copies.keySet());
    }

    boolean isAbridging() {
        return task != null;
    }

    /** A linked table is current before the linker has given its rows. */
    boolean haveEnded(Scope scope, SinkPosition standing) {
        return scope.copying().isEmpty()
                && copies.entrySet().stream().allMatch(copy -> {
                    TableName name = TableName.parse(copy.getKey());
                    return scope.has(name)
                            && scope.table(name).copy() == copy.getValue()
                            && (standing.isExact() || !scope.table(name).isLinked());
                });
    }

    /** Between transactions, once the copies have ended. Returns whether the window should be published now. */
    boolean advance(WindowWriter window, Supplier<Manifest> draft, long openMillis) {
        if (task == null) {
            dueNanos = context.scheduler().nanosAfter(LEAST_PATIENCE.plusMillis(PATIENCE_PER_COPY * openMillis));
            task = start(draft.get(), Set.of());
        }
        if (context.scheduler().hasPassed(dueNanos)) {
            return true;
        } else if (!task.isDone()) {
            return false;
        }
        Abridgement behind = task.result()
                .filter(done -> window.changes() - done.original().totals().changes() > MAX_LATE_CHANGES)
                .orElse(null);
        if (behind != null) {
            Manifest later = draft.get();
            task = start(backup -> Optional.of(behind.followedBy(backup, later)));
        }
        return behind == null;
    }

    /**
     * Publishes the abridgement if that can be had, and otherwise the window as it is, as {@link WindowWriter#publish} does.
     *
     * @param next the definition of the window after it
     */
    Optional<Link> publish(Backup backup, WindowWriter window, Manifest draft, ScopeDefinition next) {
        Optional<Abridgement> abridged = finish(backup, draft, next);
        close();
        if (abridged.isEmpty()) {
            return window.publish(
                    draft.end(), draft.times().lastCommit(), draft.times().currentAsOf());
        }
        Optional<Link> published = abridged.get().publish(backup);
        published.ifPresent(link -> deleteFilesOf(draft, backup));
        return published;
    }

    @Override
    public void close() {
        Optional.ofNullable(task).ifPresent(Task::cancel);
    }

    private Optional<Abridgement> finish(Backup backup, Manifest draft, ScopeDefinition next) {
        if (task == null && draft.totals().changes() <= MAX_AWAITED_CHANGES) {
            dueNanos = context.scheduler().nanosAfter(LONGEST_WAIT);
            task = start(
                    draft,
                    copies.keySet().stream()
                            .filter(label -> next.recordOf(label)
                                    .filter(table -> table.isOfCopy(requireNonNull(copies.get(label))))
                                    .isEmpty())
                            .collect(Collectors.toSet()));
        }
        if (task != null && !task.isDone() && !context.scheduler().hasPassed(dueNanos)) {
            context.scheduler().await(task.outcome(), LONGEST_WAIT);
        }
        if (task == null || !task.isDone()) {
            LOG.info(
                    "The backup stores the new copy of {} whole, since there is no time to compare it with the old",
                    tables());
            return Optional.empty();
        }
        return task.result()
                .filter(done ->
                        draft.totals().changes() - done.original().totals().changes() <= MAX_AWAITED_CHANGES)
                .map(done -> done.followedBy(backup, draft));
    }

    /** Once the abridgement is published, no checkpoint's draft of that window counts any more. */
    private static void deleteFilesOf(Manifest original, Backup backup) {
        try {
            original.files().forEach(file -> backup.store().delete(file.path()));
        } catch (PenstockException e) {
            LOG.warn(
                    "Cannot delete the files that a re-copy no longer needs, so `backup prune` must: {}",
                    e.getMessage());
        }
    }

    private Task<Optional<Abridgement>> start(Manifest draft, Set<String> givenUp) {
        return start(backup -> draft.totals().changes() > RecopyComparison.MAX_CHANGES
                ? Optional.empty()
                : Abridgement.of(backup, parent, draft, copies.keySet(), givenUp, context.spillDirectory()));
    }

    private Task<Optional<Abridgement>> start(Function<Backup, Optional<Abridgement>> work) {
        return ChainWork.start(
                context,
                "penstock-abridge",
                access,
                Optional.empty(),
                work,
                failure -> LOG.warn(
                        "Cannot compare the new copy of {} with the old, so the backup stores it whole: {}",
                        tables(),
                        failure.getMessage()));
    }
}
