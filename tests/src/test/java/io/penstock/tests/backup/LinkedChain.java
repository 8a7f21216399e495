package io.penstock.tests.backup;

import io.penstock.backup.store.StoreLocation;
import io.penstock.job.engines.Engines;
import io.penstock.model.feedback.CatalogCheck;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.row.ValueKind;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Move;
import io.penstock.model.stream.ScopeStart;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.table.Column;
import io.penstock.model.table.Family;
import io.penstock.model.table.Link;
import io.penstock.model.table.Membership;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableSchema;
import io.penstock.model.time.ThreadScheduler;
import io.penstock.model.time.Timings;
import io.penstock.model.time.WaitMeter;
import io.penstock.sinks.backup.BackupDestination;
import io.penstock.sinks.backup.admin.BackupSettings;
import io.penstock.sinks.backup.admin.Rollover;
import io.penstock.sinks.destination.DestinationState;
import io.penstock.sinks.destination.LogRules;
import io.penstock.sinks.destination.LogSink;
import io.penstock.sinks.destination.SinkContext;
import io.penstock.tests.simulation.ModelPosition;
import io.penstock.tests.support.Wait;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Gives a backup of one linked table the elements that the linker would. A row is its key and a number. */
final class LinkedChain implements AutoCloseable {
    private static final String LINEAGE = "lineage";
    private static final TableName NAME = new TableName("public", "nodes");

    private final ThreadScheduler scheduler = new ThreadScheduler();
    private final BackupDestination destination;
    private final SinkContext context;
    private final LogRules log;
    private Scope plans = new Scope("shop", List.of(plan())).awaitingAll(ScopeDefinition.NEW_TABLE);
    private int position;
    private int copies;

    /** Its windows close at three changes. */
    LinkedChain(Path folder, Path spillDirectory, CatalogCheck catalog) {
        BackupSettings settings = new BackupSettings(
                Engines.backup(StoreLocation.parse(folder.toString(), folder), null, null),
                new Rollover(3, Long.MAX_VALUE, Long.MAX_VALUE, Duration.ofDays(1)),
                null,
                null,
                "shop",
                "postgres",
                true,
                catalog);
        WaitMeter waits = WaitMeter.of(WaitMeter.Party.STORE, (name, value) -> {});
        context = new SinkContext(scheduler, Timings.DEFAULT, party -> waits, spillDirectory, 1, null);
        destination = new BackupDestination(settings, plans, ModelPosition.FORMAT);
        destination.progress().claim(LINEAGE);
        log = new LogRules(destination, ModelPosition.FORMAT, context, DestinationState.BLANK);
        log.connect(start(false));
        log.start(start(false));
    }

    static Element.Write put(Move move, int id, int number) {
        return new Element.Write(0, key(id), move, new Row(new byte[][] {cell(id), cell(number), Row.NULL}), null);
    }

    static Element.Write in(int id) {
        return put(Move.IN, id, 0);
    }

    static Element.Write out(int id) {
        return new Element.Write(0, key(id), Move.OUT, null, null);
    }

    /** The scope is held from here on, and the table is current at once. */
    LinkedChain startCopy() {
        long copy = ++copies;
        plans = plans.awaitingAll("it was asked for")
                .replanned(table -> table.fromCopy(copy))
                .copyingAwaited();
        hold();
        log.accept(new Element.CopyStart(
                0, 0, plans, plans.tables(), Blueprint.KEYS_ONLY, Integer.toString(position), ""));
        plans = plans.withCopied(Set.of(NAME.id()));
        log.accept(new Element.Schema(0, 0, plans));
        return this;
    }

    LinkedChain hold() {
        log.accept(new Element.Linking(0, Element.Linking.Step.HOLD, 0));
        return this;
    }

    LinkedChain pause(long number, Element.Write... writes) {
        release(number, writes);
        log.accept(new Element.Linking(0, Element.Linking.Step.PAUSE, number));
        return this;
    }

    LinkedChain settle(long number, Element.Write... writes) {
        release(number, writes);
        log.accept(new Element.Linking(0, Element.Linking.Step.SETTLE, number));
        return this;
    }

    /** No look at the catalog has confirmed it. It has a release if it has writes. */
    LinkedChain transaction(long number, Element.Write... writes) {
        position++;
        log.accept(new Element.Begin(
                0, new Transaction(new ModelPosition(position).mark(), position, 1, 1, position, false)));
        if (writes.length > 0) {
            release(number, writes);
        }
        log.accept(new Element.Commit(0, null));
        return this;
    }

    LinkedChain publish() {
        log.sink().publish();
        return this;
    }

    /** Until the sink has no work left. */
    LinkedChain rest() {
        Wait.until("the sink is idle", () -> log.sink().idle() == LogSink.NO_MORE_WORK);
        return this;
    }

    long fencedRelease() {
        return destination.progress().fence(LINEAGE).release();
    }

    /** What a sink reports that goes on from a checkpoint which is taken now. */
    long storedRelease(boolean afresh) {
        try (LogSink next = destination.openLog(context, log.checkpoint(null).own())) {
            return next.connect(start(afresh)).release();
        }
    }

    /** Empty if the backup cannot tell. */
    Optional<Set<Integer>> moved(long afterRelease, int checkpoint) {
        Set<Integer> ids = new TreeSet<>();
        boolean known = destination
                .progress()
                .readMoved(
                        LINEAGE,
                        afterRelease,
                        new ModelPosition(checkpoint),
                        key -> ids.add(Integer.valueOf(key.values().text(0))));
        return known ? Optional.of(ids) : Optional.empty();
    }

    @Override
    public void close() {
        log.close();
        scheduler.close();
    }

    private void release(long number, Element.Write... writes) {
        log.accept(new Element.Linking(0, Element.Linking.Step.RELEASE, number));
        Stream.of(writes).forEach(log::accept);
    }

    private ScopeStart start(boolean afresh) {
        return new ScopeStart(
                LINEAGE,
                afresh,
                new ScopeStart.Point("0", "", plans, true),
                "0",
                null,
                null,
                destination.progress().fence(LINEAGE));
    }

    private static TablePlan plan() {
        List<Column> columns = Stream.of("id", "n", "parent")
                .map(name -> new Column(
                        name,
                        ValueKind.INTEGER,
                        "integer",
                        null,
                        PortableType.of(PortableType.Family.INTEGER, 32),
                        !name.equals("id"),
                        false,
                        null))
                .toList();
        Link.Pair pair = new Link.Pair(new Link.Side(columns.get(0)), new Link.Side(columns.get(2)), Link.Form.BYTES);
        Family family = Family.byTable(List.of(new Link(Link.Kind.FOLLOWS, NAME, NAME, List.of(pair), false, false)))
                .get(NAME);
        return new TablePlan("postgres", new TableSchema(NAME, columns, List.of(0)), List.of(0, 1, 2), null, Map.of())
                .linked(new Membership(family, Membership.Start.ALL, null));
    }

    private static RowKey key(int id) {
        return RowKey.of(NAME.id(), new Row(new byte[][] {cell(id)}));
    }

    private static byte[] cell(int value) {
        return Row.cellOf(Integer.toString(value));
    }
}
