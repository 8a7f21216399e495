package io.penstock.sources.vitess.log;

import io.penstock.dialects.Session;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.SchemaChange;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.mysql.shared.statement.CapturedTables;
import io.penstock.sources.vitess.keyspace.Keyspace;
import io.penstock.sources.vitess.keyspace.VitessPosition;
import io.penstock.sources.vitess.vstream.StreamEvent;
import io.penstock.sources.vitess.vstream.StreamSettings;
import io.penstock.sources.vitess.vstream.VStream;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads VStream, and watches each shard beside it. Vitess keeps no record of us, so there is nothing to confirm or keep alive. */
public final class VitessLogReader implements LogReader {
    /** A tablet that fails more often than this without getting any further has a trouble of its own. */
    private static final int MAX_REOPENINGS = 5;

    private final Keyspace keyspace;
    private final Session catalog;
    private final GroupAssembler assembler;
    private final StreamSettings settings;
    private final Scope scope;
    private VStream stream;
    private int reopenings;

    /** Takes the keyspace and the session over. */
    public VitessLogReader(Keyspace keyspace, Session catalog, Scope scope, LogStart start) throws SQLException {
        this.keyspace = keyspace;
        this.catalog = catalog;
        this.scope = scope;
        this.settings = new StreamSettings(keyspace.endpoint());
        StreamNotes notes = StreamNotes.parse(start.notes());
        if (!notes.keyspace().equals(keyspace.endpoint().database())) {
            throw ScopeDefinition.edited("the source's keyspace was " + notes.keyspace());
        }
        Findings findings = new Findings();
        keyspace.checkShards(findings);
        findings.throwFirstProblem();
        VitessPosition position = VitessPosition.parse(start.position());
        requireKnown(position);
        ShardWatch.requireReadable(keyspace, position);
        CapturedTables captured = new CapturedTables(catalog, keyspace::now, scope, notes.cascades());
        ShardWatch watch = new ShardWatch(
                keyspace, scope.tables().stream().map(TablePlan::name).toList(), settings.stallTimeout());
        this.assembler = new GroupAssembler(catalog, scope, captured, keyspace, watch, position, notes);
        this.stream = open();
    }

    @Override
    public boolean poll(Listener listener) {
        List<StreamEvent> events = next();
        events.forEach(event -> assembler.accept(event, listener));
        assembler.idle(listener);
        if (events.stream().anyMatch(event -> event.type == StreamEvent.Type.DDL)) {
            reopenings = 0;
        }
        if (assembler.wantsNewRules()) {
            reopen();
        }
        return !events.isEmpty();
    }

    @Override
    public void keepAlive() {}

    @Override
    public void confirm(Position position) {}

    @Override
    public Position now() {
        return keyspace.now();
    }

    @Override
    public void requireKnown(Position position) {
        keyspace.now().byShard().forEach((shard, gtids) -> {
            if (!gtids.contains(((VitessPosition) position).on(shard))) {
                throw VitessPosition.lost(
                        keyspace.endpoint(),
                        "the shard %s lacks transactions that were read already, so this is another cluster, or was restored"
                                .formatted(shard));
            }
        });
    }

    @Override
    public String notes() {
        return assembler.notes().text();
    }

    @Override
    public void close() {
        stream.close();
        catalog.close();
        keyspace.close();
    }

    /** A tablet that cannot read old events by today's columns says so only in words. Those name the table, or else it may be any. */
    private List<StreamEvent> next() {
        try {
            return stream.next();
        } catch (PenstockException e) {
            if (stream.wasOvertaken() && assembler.isBetweenGroups() && reopenings++ < MAX_REOPENINGS) {
                reopen();
                return List.of();
            } else if (e.code() != ErrorCode.SCHEMA_CHANGED) {
                throw e;
            }
            List<TablePlan> named = scope.tables().stream()
                    .filter(table -> Stream.concat(Stream.of(table.name()), table.formerNames().inLog().stream())
                            .anyMatch(name -> Pattern.compile(
                                            "(for|table|plan for) [`'\"]?%s\\b".formatted(Pattern.quote(name.name())))
                                    .matcher(e.sentence())
                                    .find()))
                    .toList();
            List<TablePlan> failed = named.isEmpty() ? scope.tables() : named;
            assembler.reviseRules(failed);
            if (assembler.wantsNewRules()) {
                return List.of();
            }
            Findings findings = new Findings();
            failed.forEach(table -> findings.problem(new PenstockException(
                            e.code(),
                            String.valueOf(e.getMessage())
                                    .replace(PenstockException.START_OVER, SchemaChange.remedy(table.name())),
                            e)
                    .outdating(table.name(), "a tablet cannot stream its rows from before a change to a table")));
            findings.throwAllProblems();
            throw e;
        }
    }

    private void reopen() {
        stream.close();
        stream = open();
    }

    private VStream open() {
        return new VStream(settings, assembler.request(settings.tabletType()));
    }
}
