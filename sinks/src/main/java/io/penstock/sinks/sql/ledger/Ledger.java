package io.penstock.sinks.sql.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.model.codec.Digest;
import io.penstock.model.structure.Feature;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.sql.database.BuildStep.Kind;
import io.penstock.sinks.sql.database.OwnTable;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.ledger.Entry.FeatureKey;
import io.penstock.sinks.sql.ledger.Entry.State;
import io.penstock.sinks.sql.ledger.Entry.Uses;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one pipeline has built on the target, has yet to build, and has left out. An entry is owned before its object is made, so after any crash it
 * knows what is ours. No other role can write to it, which matters because it holds statements.
 */
public final class Ledger {
    private static final int FORMAT = 1;
    private static final int ROWS_TO_A_STATEMENT = 200;
    private static final String COLUMNS = """
            id bigint PRIMARY KEY,
            format integer NOT NULL,
            source_schema %1$s NOT NULL,
            source_name %1$s NOT NULL,
            feature %1$s NOT NULL,
            table_schema %1$s NOT NULL,
            table_name %1$s NOT NULL,
            what %1$s NOT NULL,
            kind %1$s NOT NULL,
            object_name %1$s NOT NULL,
            definition %1$s NOT NULL,
            own_columns %1$s NOT NULL,
            other_columns %1$s NOT NULL,
            depends_on %1$s NOT NULL,
            drop_statement %1$s NOT NULL,
            state %1$s NOT NULL,
            owned boolean NOT NULL,
            place integer NOT NULL,
            reason %1$s
            """;
    private static final String ROW = marks((int) COLUMNS.lines().count());

    private final Session session;
    private final OwnTable table;
    private final FormerSteps former;

    public Ledger(TargetDatabase database) {
        this.session = database.session();
        this.table = new OwnTable(database, "ledger", FORMAT);
        this.former = new FormerSteps(database);
    }

    /** This may commit, on an engine where DDL does. */
    public void createIfMissing() throws SQLException {
        table.createIfMissing(COLUMNS);
    }

    /** Takes over what an earlier release has left undone on these tables. It can be repeated. */
    public void inherit(List<TablePlan> tables) throws SQLException {
        createIfMissing();
        if (former.exist()) {
            put(former.entries(tables));
            former.drop();
        }
    }

    /** The entries that are pending come in their order. */
    public Map<FeatureKey, Entry> read() throws SQLException {
        Map<FeatureKey, Entry> entries = new LinkedHashMap<>();
        select("true").forEach(entry -> entries.put(entry.key(), entry));
        return entries;
    }

    public Optional<Entry> find(FeatureKey key) throws SQLException {
        return select("id = " + idOf(key)).stream().findFirst();
    }

    /** Returns whether Penstock has created the table of this name at the source. */
    public boolean isCreated(TableName source) throws SQLException {
        return find(FeatureKey.ofTable(source)).filter(Entry::owned).isPresent();
    }

    /** Returns the features that Penstock may drop. */
    public List<Entry> ours() throws SQLException {
        return select("owned AND feature <> ''");
    }

    public BuildStatus status() throws SQLException {
        List<Entry> open = Stream.concat(former.read().values().stream(), select("state <> 'DONE'").stream())
                .toList();
        List<Entry> work = open.stream().filter(entry -> entry.state().isWork()).toList();
        return new BuildStatus(
                work.stream().map(Ledger::describe).distinct().toList(),
                work.isEmpty() ? null : work.get(0).reason(),
                leftOut(open));
    }

    /** Describes what is left out, each with its reason. */
    public static List<String> leftOut(Collection<Entry> entries) {
        return entries.stream()
                .filter(entry -> entry.state() == State.LEFT_OUT || entry.state() == State.UNDROPPED)
                .map(entry -> describe(entry) + ", because " + entry.reason())
                .sorted()
                .toList();
    }

    public void put(Entry entry) throws SQLException {
        put(List.of(entry));
    }

    /** Stores the entries in place of any with their keys, and in one step, so that nobody finds one missing. */
    public void put(List<Entry> entries) throws SQLException {
        atomically(() -> {
            delete(entries.stream().map(Entry::key).toList());
            for (List<Entry> some : batches(entries)) {
                session.update(
                        table.sql("INSERT INTO %s VALUES ") + String.join(", ", Collections.nCopies(some.size(), ROW)),
                        some.stream().flatMap(Ledger::cells).toArray());
            }
        });
    }

    public void delete(List<FeatureKey> keys) throws SQLException {
        for (List<FeatureKey> some : batches(keys)) {
            session.update(
                    table.sql("DELETE FROM %s WHERE id IN ") + marks(some.size()),
                    some.stream().map(Ledger::idOf).toArray());
        }
    }

    /** Writes only the difference. */
    public void replace(Map<FeatureKey, Entry> before, Map<FeatureKey, Entry> after) throws SQLException {
        atomically(() -> {
            delete(before.keySet().stream()
                    .filter(key -> !after.containsKey(key))
                    .toList());
            put(after.values().stream()
                    .filter(entry -> !entry.equals(before.get(entry.key())))
                    .toList());
        });
    }

    /** Forgets the entries of tables that the target no longer has. */
    public void forget(Collection<TableName> sources) throws SQLException {
        delete(read().keySet().stream()
                .filter(key -> sources.contains(key.source()))
                .toList());
    }

    /** Moves the entries of a table that had that name at the source. It can be repeated. */
    public void move(TableName before, TableName source, TableName onTarget) throws SQLException {
        if (!before.equals(source) && find(FeatureKey.ofTable(before)).isPresent()) {
            forget(Set.of(source));
        }
        rewrite(entry -> entry.afterMove(before, source, onTarget));
    }

    /** The new names come by the old. */
    public void renameColumns(TableName source, Map<String, String> names) throws SQLException {
        rewrite(entry -> entry.reads(source, columns -> columns.stream().anyMatch(names::containsKey))
                ? entry.afterRenames(source, names)
                : entry);
    }

    public void drop() throws SQLException {
        table.drop();
        former.drop();
    }

    private void rewrite(UnaryOperator<Entry> change) throws SQLException {
        Map<FeatureKey, Entry> before = read();
        Map<FeatureKey, Entry> after = new HashMap<>();
        for (Entry entry : before.values()) {
            Entry changed = change.apply(entry);
            if (!changed.key().equals(entry.key()) || !after.containsKey(entry.key())) {
                after.put(changed.key(), changed);
            }
        }
        replace(before, after);
    }

    private void atomically(Session.Step writes) throws SQLException {
        if (!session.connection().getAutoCommit()) {
            writes.run();
            return;
        }
        // A failure ends the use of the connection.
        session.connection().setAutoCommit(false);
        writes.run();
        session.connection().commit();
        session.connection().setAutoCommit(true);
    }

    private List<Entry> select(String condition) throws SQLException {
        return table.exists()
                ? session.query(table.sql("SELECT * FROM %s WHERE ") + condition + " ORDER BY place, id", this::toEntry)
                : List.of();
    }

    private static String describe(Entry entry) {
        return (entry.state() == State.DROPPING || entry.state() == State.UNDROPPED ? BuildStatus.REMOVAL : "")
                + entry.what();
    }

    private static long idOf(FeatureKey key) {
        return Digest.of(List.of(key.source().schema(), key.source().name(), key.feature()));
    }

    private static Stream<@Nullable Object> cells(Entry entry) {
        return Arrays.stream(new @Nullable Object[] {
            idOf(entry.key()),
            FORMAT,
            entry.key().source().schema(),
            entry.key().source().name(),
            entry.key().feature(),
            entry.table().schema(),
            entry.table().name(),
            entry.what(),
            entry.kind().name(),
            entry.name(),
            entry.definition(),
            pack(entry.uses().columns().stream()),
            pack(entry.uses().reads().stream()
                    .map(read -> pack(Stream.concat(
                            Stream.of(read.table().schema(), read.table().name()), read.columns().stream())))),
            pack(entry.uses().dependsOn().stream()),
            entry.drop(),
            entry.state().name(),
            entry.owned(),
            entry.place(),
            entry.reason()
        });
    }

    private Entry toEntry(ResultSet row) throws SQLException {
        table.requireFormat(row);
        List<Feature.Read> reads = unpack(row.getString("other_columns")).stream()
                .map(Ledger::unpack)
                .map(words ->
                        new Feature.Read(new TableName(words.get(0), words.get(1)), words.subList(2, words.size())))
                .toList();
        return new Entry(
                new FeatureKey(
                        new TableName(row.getString("source_schema"), row.getString("source_name")),
                        row.getString("feature")),
                new TableName(row.getString("table_schema"), row.getString("table_name")),
                row.getString("what"),
                Kind.valueOf(row.getString("kind")),
                row.getString("object_name"),
                row.getString("definition"),
                new Uses(unpack(row.getString("own_columns")), reads, unpack(row.getString("depends_on"))),
                row.getString("drop_statement"),
                State.valueOf(row.getString("state")),
                row.getBoolean("owned"),
                row.getInt("place"),
                row.getString("reason"));
    }

    /** Each word ends with a line break, so that one can be empty. */
    private static String pack(Stream<String> words) {
        return words.map(word -> URLEncoder.encode(word, UTF_8) + "\n").collect(joining());
    }

    private static List<String> unpack(String text) {
        return text.lines().map(word -> URLDecoder.decode(word, UTF_8)).toList();
    }

    private static String marks(int count) {
        return "(" + String.join(", ", Collections.nCopies(count, "?")) + ")";
    }

    private static <T> List<List<T>> batches(List<T> all) {
        List<List<T>> batches = new ArrayList<>();
        for (int first = 0; first < all.size(); first += ROWS_TO_A_STATEMENT) {
            batches.add(all.subList(first, Math.min(first + ROWS_TO_A_STATEMENT, all.size())));
        }
        return batches;
    }
}
