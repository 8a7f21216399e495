package io.penstock.sinks.stream;

import static java.util.Objects.requireNonNull;

import io.penstock.model.codec.Digest;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.OnDrop;
import io.penstock.sinks.stream.event.Cause;
import io.penstock.sinks.stream.event.RowFormat;
import io.penstock.sinks.stream.transport.ChannelNote;
import io.penstock.sinks.stream.transport.EventStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Gives a scope's tables their channels, and lets go of those that it no longer has. */
final class ChannelRoster {
    /** A table that the log is writing. */
    record Table(TablePlan plan, String channel, RowFormat format, ChannelWriter writer) {}

    private final StreamTarget target;
    private final StreamSession session;
    private final Runnable commit;
    private final Map<Long, Table> tables = new HashMap<>();
    private Scope plans;
    private boolean mayBeUnsettled;

    /** @param commit stores what there is so far, as catching up */
    ChannelRoster(StreamTarget target, StreamSession session, Runnable commit) {
        this.target = target;
        this.session = session;
        this.commit = commit;
        this.plans = new Scope(target.settings().pipeline(), List.of());
    }

    Scope plans() {
        return plans;
    }

    Table table(long id) {
        Table known = tables.get(id);
        if (known == null) {
            TablePlan plan = plans.table(id);
            String channel = channelOf(plan);
            known = new Table(
                    plan,
                    channel,
                    new RowFormat(plan, target.source()),
                    new ChannelWriter(session, target.source(), channel));
            tables.put(id, known);
        }
        return known;
    }

    /** A table whose channel does not hold its copy, as after a rename, is stored as awaited. The job then starts again to copy it. */
    void follow(Scope next) {
        ScopeDefinition definition = session.definition().followedBy(next);
        List<String> outdated = new ArrayList<>();
        for (TablePlan table : next.tables()) {
            ChannelNote note = session.notes().get(channelOf(table));
            if (note == null || !note.holds(table)) {
                String reason = note != null && note.table() == table.id()
                        ? "the local copy of the target's rows was out of date"
                        : "its events go to %s now".formatted(channelOf(table));
                noteMove(table, table.id());
                definition = definition.outdating(table.name().toString(), reason);
                outdated.add("%s must be copied again, because %s".formatted(table.name(), reason));
            }
        }
        session.define(definition);
        if (!outdated.isEmpty()) {
            commit.run();
            throw new PenstockException(
                    ErrorCode.TARGET_EMPTIED,
                    "Cannot write to the target yet: %s. The job starts again to do that.".formatted(outdated.get(0)));
        }
        plans = next;
        tables.clear();
        mayBeUnsettled = true;
    }

    /** Begins the copies, between commits. Each channel is read again, so that the copy also mends what someone else has written to it. */
    void beginCopies(Scope next, List<TablePlan> copied) {
        Findings findings = new Findings();
        requireWritable(target, session.stream(), next.wanted(), findings);
        findings.throwFirstProblem();
        Map<String, Long> ids = readAgain(copied);
        for (TablePlan table : copied) {
            String channel = channelOf(table);
            if (!session.notes().containsKey(channel)
                    && session.mirror().hasRows(requireNonNull(ids.get(channel)))
                    && !target.settings().replacement().tables().contains(table.targetName())) {
                throw new PenstockException(
                        ErrorCode.TARGET_NOT_EMPTY,
                        "Cannot write %s to the target %s: %s already holds rows. Have them replaced with `penstock ... --replace`, or give the table a `rename`."
                                .formatted(table.name(), target.settings().endpoint(), channel));
            }
        }
        Map<String, EventStream.Channel> ready = session.stream().ready(ids.keySet());
        Map<String, TableName> stored = new HashMap<>();
        session.definition().storedNames().forEach((name, first) -> stored.put(name.toString(), first));
        for (TablePlan table : copied) {
            noteMove(table, table.id());
            session.definition()
                    .formerNameOf(table, next)
                    .ifPresent(former -> noteMove(
                            table, requireNonNull(stored.get(former.toString())).id()));
        }
        for (TablePlan table : copied) {
            String channel = channelOf(table);
            long id = requireNonNull(ids.get(channel));
            EventStream.Channel found = requireNonNull(ready.get(channel));
            ChannelNote earlier = session.notes().get(channel);
            session.note(
                    channel,
                    new ChannelNote(
                            id,
                            found.identity(),
                            // A key must stay in its partition, however many are added.
                            earlier != null && earlier.identity().equals(found.identity())
                                    ? earlier.partitions()
                                    : found.partitions(),
                            target.nameOf(table).toString(),
                            table.id(),
                            table.copy(),
                            session.mirror().hasRows(id) ? session.number() : 0,
                            historyOf(table),
                            false));
        }
        follow(next);
    }

    /**
     * Deletes the rows that finished copies have not found and those of tables that have left, and repeats the rows whose columns have changed. It is called
     * between transactions, while the current tables are exact. It commits as often as it must.
     */
    void settle(Cause cause) {
        if (!mayBeUnsettled) {
            return;
        }
        Runnable commitIfFull = () -> {
            if (session.mirror().isFull()) {
                commit.run();
            }
        };
        for (TablePlan plan : plans.tables()) {
            ChannelNote note = requireNonNull(session.notes().get(channelOf(plan)));
            boolean reshapes = !note.history().equals(historyOf(plan));
            if (!plans.isCopying(plan.id()) && (reshapes || note.staleBefore() != 0)) {
                Table table = table(plan.id());
                table.writer().settle(table.format(), reshapes, cause, commitIfFull);
                session.note(table.channel(), note.settled(historyOf(plan)));
                tables.remove(plan.id());
            }
        }
        if (plans.isWhole()) {
            departed(target, session.stream(), session.notes(), plans)
                    .forEach((channel, note) -> letGo(channel, note, cause, commitIfFull));
        }
        mayBeUnsettled = false;
    }

    /** After a commit, frees the rows of the channels that it has let go of. */
    void tidy() {
        Set<Long> own = session.notes().values().stream().map(ChannelNote::id).collect(Collectors.toSet());
        session.mirror().channels().stream().filter(id -> !own.contains(id)).forEach(session.mirror()::drop);
    }

    /** Returns the pipeline's channels that none of the scope's tables has. */
    static Map<String, ChannelNote> departed(
            StreamTarget target, EventStream stream, Map<String, ChannelNote> notes, Scope scope) {
        Map<String, ChannelNote> departed = new TreeMap<>(notes);
        scope.wanted().tables().forEach(table -> departed.remove(stream.channelOf(target.nameOf(table))));
        return departed;
    }

    static void requireWritable(StreamTarget target, EventStream stream, Scope scope, Findings findings) {
        Map<String, TableName> owners = new HashMap<>();
        for (TablePlan table : scope.tables()) {
            String channel = stream.channelOf(target.nameOf(table));
            TableName other = owners.putIfAbsent(channel, table.name());
            if (other != null) {
                findings.problem(
                        ErrorCode.NAME_IN_USE,
                        "Cannot write both %s and %s to %s. Give one of them a `rename`."
                                .formatted(other, table.name(), channel));
            } else if (table.output().key().isEmpty()) {
                findings.problem(
                        ErrorCode.NO_USABLE_KEY,
                        "Cannot write %s to the target %s: it has no key, and every event needs one. Name its `key`, or leave the table out."
                                .formatted(table.name(), target.settings().endpoint()));
            }
        }
    }

    private void letGo(String channel, ChannelNote note, Cause cause, Runnable afterEach) {
        OnDrop onDrop = note.moved() ? OnDrop.DROP : target.settings().onDrop();
        if (note.isReady() && onDrop == OnDrop.STOP) {
            throw OnDrop.needsConsent("the table " + note.name());
        } else if (note.isReady() && onDrop == OnDrop.DROP) {
            // No plan says which of its columns are masked by now.
            boolean hasMasks = plans.tables().stream()
                    .anyMatch(table -> table.concealment().masks() != null);
            new ChannelWriter(session, target.source(), channel)
                    .clear((key, held) -> hasMasks ? key : held.row(), cause, afterEach);
        }
        session.note(channel, null);
    }

    /** Returns each channel's id in the mirror. One that cannot be read keeps the rows that the mirror has. */
    private Map<String, Long> readAgain(List<TablePlan> copied) {
        Map<String, Long> ids = new HashMap<>();
        copied.forEach(table -> ids.put(channelOf(table), ChannelNote.newId()));
        try (EventStream.Reader reader =
                session.stream().read(ids.keySet(), EventStream.START).orElse(null)) {
            if (reader == null) {
                ids.replaceAll(
                        (channel, id) -> Optional.ofNullable(session.notes().get(channel))
                                .map(ChannelNote::id)
                                .orElse(id));
            }
            new MirrorRecovery(session.stream(), session.mirror()).load(ids, reader);
        }
        return ids;
    }

    /** The rows in a table's former channel go without asking, since they are in its new one. */
    private void noteMove(TablePlan table, long formerId) {
        String own = channelOf(table);
        session.notes().entrySet().stream()
                .filter(note ->
                        note.getValue().table() == formerId && !note.getKey().equals(own))
                .toList()
                .forEach(note -> session.note(note.getKey(), note.getValue().left()));
    }

    private String channelOf(TablePlan table) {
        return session.stream().channelOf(target.nameOf(table));
    }

    private static String historyOf(TablePlan table) {
        List<String> parts = new ArrayList<>();
        table.history().past().forEach(past -> parts.addAll(List.of(past.name(), past.type(), past.now())));
        new TreeMap<>(table.history().fills()).forEach((name, fill) -> parts.addAll(List.of(name, fill)));
        return Digest.hex(parts);
    }
}
