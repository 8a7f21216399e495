package io.penstock.sinks.stream;

import static java.util.Objects.requireNonNull;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.SinkProgress;
import io.penstock.model.feedback.Term;
import io.penstock.model.position.Position;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.stream.event.RowFormat;
import io.penstock.sinks.stream.transport.ChannelNote;
import io.penstock.sinks.stream.transport.EventStream;
import io.penstock.sinks.stream.transport.StreamProgress;
import io.penstock.sinks.stream.transport.StreamState;
import io.penstock.sinks.stream.transport.StreamTables;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Claims a stream at a first start, and fences its older writers at every other. */
record StreamClaim(StreamTarget target, Scope scope, Term term) implements SinkProgress {
    @Override
    public SinkProgress within(Term other) {
        return new StreamClaim(target, scope, other);
    }

    @Override
    public boolean claim(String lineage) {
        try (EventStream stream = target.opener().open()) {
            // A start that is refused must not shut a running job out.
            requireClaimable(stream.stored());
            try (EventStream.Writer writer = stream.takeOver()) {
                Optional<StreamState> earlier = stream.stored();
                requireClaimable(earlier);
                StreamProgress.Commit last = earlier.map(
                                stored -> stored.progress().commit())
                        .orElseGet(() ->
                                new StreamProgress.Commit(UUID.randomUUID().toString(), 0, writer.place(), 0));
                ScopeDefinition had = ScopeDefinition.parse(
                        earlier.map(stored -> stored.tables().definition()).orElse(""));
                writer.commit(new StreamState(
                        StreamProgress.blank(target.settings().pipeline(), lineage, last),
                        new StreamTables(ScopeDefinition.of(scope).inheriting(had), ownChannels(stream, earlier))));
                return earlier.isPresent();
            }
        } catch (EventStream.ShutOut e) {
            throw retry(e);
        }
    }

    /** Rows of another run stay this pipeline's own, to be replaced as each table is copied. */
    @Override
    public void join(String lineage) {
        Optional<StreamState> earlier = read();
        if (earlier.isEmpty()) {
            new StreamClaim(target, scope.awaitingAll(ScopeDefinition.NEW_TABLE), term).claim(lineage);
        } else if (!earlier.get().progress().lineage().equals(lineage)) {
            change(
                    earlier.get().progress().lineage(),
                    (stream, stored) -> new StreamState(
                            stored.progress().ownedBy(lineage, stored.progress().epoch()), stored.tables()));
        }
    }

    @Override
    public Fence fence(String lineage) {
        StreamState fenced = change(
                lineage,
                (stream, stored) -> new StreamState(
                        stored.progress()
                                .ownedBy(
                                        lineage,
                                        term.epochAfter(stored.progress().epoch(), name())),
                        new LostChannels(target, stream).outdate(stored.tables())));
        Progress progress = StreamTarget.progressIn(fenced);
        return new Fence(
                progress.epoch(),
                Stream.ofNullable(progress.position()).toList(),
                List.of(),
                Stream.ofNullable(progress.horizon()).toList(),
                List.of(progress.definition()),
                0,
                fenced.progress().releases().last());
    }

    @Override
    public List<String> positions(String lineage) {
        return Stream.ofNullable(
                        StreamTarget.progressIn(target.require(read(), lineage)).position())
                .toList();
    }

    @Override
    public boolean showsEveryChange() {
        return true;
    }

    /** The events themselves are the journal. */
    @Override
    public boolean readMoved(String lineage, long afterRelease, Position checkpoint, Consumer<RowKey> keys) {
        try (EventStream stream = target.opener().open()) {
            StreamState stored = target.require(stream.stored(), lineage);
            StreamProgress.Releases releases = stored.progress().releases();
            if (releases.last() <= afterRelease) {
                return true;
            }
            Optional<Map<String, TablePlan>> linked = linkedTables(stream, stored.tables());
            Optional<EventStream.Reader> since = linked.filter(any -> releases.before() <= afterRelease)
                    .flatMap(tables -> stream.read(tables.keySet(), releases.place()));
            if (since.isEmpty()) {
                return false;
            }
            Map<String, RowFormat> formats = new HashMap<>();
            linked.orElseThrow().forEach((channel, plan) -> formats.put(channel, new RowFormat(plan, target.source())));
            try (EventStream.Reader reader = since.get()) {
                reader.drain((channel, key, row) -> {
                    RowFormat format = formats.get(channel);
                    if (format != null) {
                        keys.accept(format.readKey(key)
                                .in(requireNonNull(stored.tables().channels().get(channel))
                                        .table()));
                    }
                });
            }
            return true;
        }
    }

    /** Returns the linked tables by channel. Returns empty if the keys of one cannot be had as the source spells them. */
    private Optional<Map<String, TablePlan>> linkedTables(EventStream stream, StreamTables tables) {
        ScopeDefinition definition = ScopeDefinition.parse(tables.definition());
        Scope wanted = scope.wanted();
        Map<String, TablePlan> linked = new HashMap<>();
        for (String printed : definition.tableNames()) {
            TableName name = TableName.parse(printed);
            TableRecord record = definition.recordOf(name).orElseThrow();
            if (record.isFollowed() && record.isLinked()) {
                String channel = stream.channelOf(target.source().nameOf(definition.targetNameOf(name)));
                if (!wanted.has(name)
                        || !tables.channels().containsKey(channel)
                        || !record.hasKeyOf(wanted.table(name))
                        || !new RowFormat(wanted.table(name), target.source()).keepsSpellingOfKeys()) {
                    return Optional.empty();
                }
                linked.put(channel, wanted.table(name));
            }
        }
        return Optional.of(linked);
    }

    private void requireClaimable(Optional<StreamState> earlier) {
        target.requireNoOtherPipeline(earlier);
        earlier.filter(any -> !target.settings().replacement().takesOver())
                .map(StreamTarget::progressIn)
                .ifPresent(Progress::requireBlank);
    }

    /** Returns the channels that an earlier run has written, and those whose rows the user has agreed to lose. */
    private Map<String, ChannelNote> ownChannels(EventStream stream, Optional<StreamState> earlier) {
        Map<String, ChannelNote> before =
                earlier.map(stored -> stored.tables().channels()).orElse(Map.of());
        Map<String, ChannelNote> own = new HashMap<>();
        for (TablePlan table : scope.wanted().tables()) {
            String channel = stream.channelOf(target.nameOf(table));
            ChannelNote had = before.get(channel);
            if (had != null) {
                own.put(channel, had.withoutCopy());
            } else if (target.settings().replacement().tables().contains(table.targetName())) {
                own.put(channel, ChannelNote.reserved(target.nameOf(table), table.id()));
            }
        }
        return own;
    }

    private Optional<StreamState> read() {
        try (EventStream stream = target.opener().open()) {
            Optional<StreamState> stored = stream.stored();
            target.requireNoOtherPipeline(stored);
            return stored;
        }
    }

    private StreamState change(String lineage, BiFunction<EventStream, StreamState, StreamState> change) {
        try (EventStream stream = target.opener().open()) {
            // An older job must not shut its successor out, even for a moment.
            term.requireNotBefore(
                    Term.ofEpoch(
                            target.require(stream.stored(), lineage).progress().epoch()),
                    name());
            try (EventStream.Writer writer = stream.takeOver()) {
                StreamState next = change.apply(stream, target.require(stream.stored(), lineage));
                writer.commit(next);
                return next;
            }
        } catch (EventStream.ShutOut e) {
            throw retry(e);
        }
    }

    private String name() {
        return "the target " + target.settings().endpoint();
    }

    private PenstockException retry(EventStream.ShutOut cause) {
        return new PenstockException(
                ErrorCode.UNREACHABLE,
                "Cannot take over the target %s: %s".formatted(target.settings().endpoint(), cause.getMessage()),
                cause);
    }
}
