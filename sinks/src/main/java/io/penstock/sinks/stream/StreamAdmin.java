package io.penstock.sinks.stream;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.time.Deadline;
import io.penstock.sinks.engine.OnDrop;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.TargetAdmin;
import io.penstock.sinks.stream.mirror.FoldedStream;
import io.penstock.sinks.stream.transport.EventStream;
import io.penstock.sinks.stream.transport.StreamState;
import io.penstock.sinks.stream.transport.StreamTables;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Checks, reports on and cleans up a stream. */
public final class StreamAdmin implements TargetAdmin {
    /** A writer commits once a second. */
    private static final Duration SILENCE = Duration.ofSeconds(3);

    private final StreamTarget target;
    private final EventStream stream;
    private @Nullable FoldedStream folded;
    private Deadline writerHeard = Deadline.after(Duration.ZERO);

    StreamAdmin(StreamTarget target, EventStream stream) {
        this.target = target;
        this.stream = stream;
    }

    /** Returns a table's rows as the stream's events leave them. */
    public StreamRows rowsOf(TablePlan table) {
        return new StreamRows(target, folded(), channelOf(table), table);
    }

    @Override
    public Optional<Progress> progress() {
        return target.own(stream.stored()).map(StreamTarget::progressIn);
    }

    @Override
    public Map<String, Progress> pipelines() {
        return stream.stored()
                .map(stored -> Map.of(stored.progress().pipeline(), StreamTarget.progressIn(stored)))
                .orElse(Map.of());
    }

    @Override
    public void check(Scope scope, boolean firstStart, Findings findings) {
        Scope wanted = scope.wanted();
        findings.attempt(() -> target.requireNoOtherPipeline(stream.stored()));
        ChannelRoster.requireWritable(target, stream, wanted, findings);
        wanted.tables().stream()
                .filter(table -> !table.onTarget().types().isEmpty())
                .forEach(table -> findings.problem(
                        ErrorCode.BAD_PIPELINE_FILE,
                        "Cannot give the columns of %s other types: events have fixed ones. Remove its `types`."
                                .formatted(table.name())));
        Set<String> channels = wanted.tables().stream().map(this::channelOf).collect(Collectors.toSet());
        findings.attempt(() -> stream.check(channels, findings));
    }

    @Override
    public void checkRevision(Scope scope, Findings findings) {
        StreamTables tables =
                target.own(stream.stored()).map(StreamState::tables).orElse(null);
        if (tables == null) {
            return;
        }
        findings.attempt(() -> ScopeDefinition.parse(
                        new LostChannels(target, stream).outdate(tables).definition())
                .staleTables()
                .forEach((table, reason) -> {
                    if (reason.equals(LostChannels.REASON) && scope.has(TableName.parse(table))) {
                        findings.note(ScopeDefinition.describeCopy(table, reason));
                    }
                }));
        // Only the log can tell a renamed table from a dropped one and a new one.
        boolean mayBeRenamed =
                scope.awaited().stream().anyMatch(table -> !table.vanished().isEmpty());
        OnDrop onDrop = target.settings().onDrop();
        ChannelRoster.departed(target, stream, tables.channels(), scope).forEach((channel, note) -> {
            if (!note.isReady() || mayBeRenamed) {
                return;
            } else if (note.moved() || onDrop == OnDrop.DROP || scope.wanted().has(note.table())) {
                findings.note("Target: delete every row of " + channel);
            } else if (onDrop == OnDrop.KEEP) {
                findings.note("Target: keep %s as it is".formatted(channel));
            } else {
                findings.problem(OnDrop.needsConsent("the table " + note.name()));
            }
        });
    }

    @Override
    public Scope newcomers(Scope scope) {
        Set<String> own = target.own(stream.stored())
                .map(stored -> stored.tables().channels().keySet())
                .orElse(Set.of());
        return scope.wanted().only(table -> !scope.has(table.id()) && !own.contains(channelOf(table)));
    }

    @Override
    public long countRows(TablePlan table, long limit) {
        AtomicLong rows = new AtomicLong();
        if (folded().catchUp(channelOf(table))) {
            folded().scan(channelOf(table), (key, row) -> rows.incrementAndGet());
        }
        return Math.min(rows.get(), limit);
    }

    /** A stream has no sessions to look at, so this waits for a commit, unless the last is too old for one to come. */
    @Override
    public boolean hasWriter() {
        long first = writtenMillis();
        Duration left = SILENCE.minusMillis(Math.max(0, System.currentTimeMillis() - first));
        Deadline deadline = Deadline.after(left.isNegative() ? Duration.ZERO : left);
        while (writerHeard.hasPassed() && deadline.pause()) {
            writerHeard = writtenMillis() == first ? writerHeard : Deadline.after(SILENCE);
        }
        return !writerHeard.hasPassed();
    }

    @Override
    public List<String> remove() {
        return target.own(stream.stored()).isPresent() ? List.of(stream.remove()) : List.of();
    }

    @Override
    public String identity(TablePlan table) {
        return target.settings().endpoint() + " " + channelOf(table);
    }

    @Override
    public boolean has(TablePlan table) {
        return !stream.find(Set.of(channelOf(table))).isEmpty();
    }

    @Override
    public Optional<Scope> checkNames(Scope scope, Findings findings) {
        return Optional.of(scope);
    }

    @Override
    public void close() {
        if (folded != null) {
            folded.close();
        }
        stream.close();
    }

    private long writtenMillis() {
        return target.own(stream.stored())
                .map(stored -> stored.progress().writtenMillis())
                .orElse(0L);
    }

    private FoldedStream folded() {
        folded = folded == null ? new FoldedStream(stream) : folded;
        return folded;
    }

    private String channelOf(TablePlan table) {
        return stream.channelOf(target.nameOf(table));
    }
}
