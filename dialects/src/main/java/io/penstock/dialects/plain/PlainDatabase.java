package io.penstock.dialects.plain;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.model.filter.Filter;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.time.Deadline;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A database, or every shard of one. Cells come in the text form of their {@link PortableType}. One thread uses it. */
public abstract class PlainDatabase implements AutoCloseable {
    private static final int KEYS_PER_QUERY = 1000;
    private static final int KEYS_PER_LINKED_QUERY = 10_000;

    private final Supplier<List<Session>> shards;
    private final Runnable closer;

    protected PlainDatabase(Supplier<List<Session>> shards, Runnable closer) {
        this.shards = shards;
        this.closer = closer;
    }

    public abstract String dialect();

    public abstract String quote(String name);

    public abstract String quote(TableName table);

    /** Reads the columns of the rows that the rest of the query, from FROM on, gives. It holds only a few at a time. */
    protected abstract void stream(Session session, List<Column> columns, String rest, Consumer<Row> rows)
            throws SQLException;

    /** Returns empty if the column cannot hold the cell. */
    protected abstract Optional<String> literal(Column column, String cell);

    /** Returns a condition that the table's key is one of these tuples. */
    protected String keyIsAmong(PlainTable table, String tuples) throws SQLException {
        return "(%s) IN (%s)"
                .formatted(
                        table.key().stream()
                                .map(place -> quote(table.columns().get(place).name()))
                                .collect(joining(", ")),
                        tuples);
    }

    /** Returns a condition that the row with the second alias is the one that the row with the first refers to. */
    protected String isParent(Reference reference, String child, String parent) {
        return IntStream.range(0, reference.columns().size())
                .mapToObj(index -> "%s.%s = %s.%s"
                        .formatted(
                                parent,
                                quote(reference.parentColumns().get(index)),
                                child,
                                quote(reference.columns().get(index))))
                .collect(joining(" AND "));
    }

    protected abstract MembershipSql.Dialect membership();

    protected abstract boolean isAboutValue(SQLException failure);

    /**
     * A commit that waits for a synchronous standby is in the log, and so on the target, before queries see it. Returns whether
     * those that were waiting have shown in time.
     */
    public abstract boolean awaitHiddenCommits(Deadline deadline);

    /** Returns the open transactions that may have written to the tables, as far as the account can see them. Each is named for people. */
    public abstract Set<String> openWriters(List<TableName> tables);

    /** Returns no columns if there is no such table. */
    public abstract List<Column> columns(TableName table);

    /** Returns the foreign keys of the table and of its partitions. */
    public abstract List<Reference> references(TableName table);

    /** A column has one counter on each shard. */
    public abstract List<Counter.Use> counters(TableName table);

    /** Returns every sequence in the databases of these tables that the account can see, whether a column draws on it or not. */
    public abstract List<Counter> sequences(List<TableName> tables);

    /** Returns the objects of these tables, and those of their databases that belong to no table. */
    public abstract List<SchemaObject> objects(List<TableName> tables);

    /** Returns the statements without which {@link #objects} may miss some. */
    public List<String> grantsToSeeObjects(List<TableName> tables) {
        return List.of();
    }

    /** Two servers of one product print the same expression alike. */
    public String product() {
        return dialect();
    }

    /** Returns the partitioned table that this one is a part of, or else this one. */
    public TableName rootOf(TableName table) {
        return table;
    }

    /** Returns for each table a text that DDL changes when it changes rows, where the log does not tell of such DDL. */
    public Map<TableName, String> storage(List<TableName> tables) {
        return Map.of();
    }

    protected final List<Session> shards() {
        return shards.get();
    }

    public final void scan(PlainTable table, Consumer<Row> rows) {
        for (Session session : shards()) {
            session.run("read " + table.name(), () -> stream(session, table.columns(), from(table, "true"), rows));
        }
    }

    /** Finds the matching rows whose keys the database holds equal to these, which can be spelled otherwise. */
    public final void find(PlainTable table, Collection<RowKey> keys, Consumer<Row> rows) {
        List<String> tuples = keys.stream()
                .flatMap(key -> tuple(table, key.values()).stream())
                .toList();
        // Each query follows the links anew.
        int most = table.linkedIn() == null ? KEYS_PER_QUERY : KEYS_PER_LINKED_QUERY;
        for (Session session : tuples.isEmpty() ? List.<Session>of() : shards()) {
            for (int start = 0; start < tuples.size(); start += most) {
                List<String> piece = tuples.subList(start, Math.min(tuples.size(), start + most));
                session.run("read " + table.name(), () -> find(session, table, piece, rows));
            }
        }
    }

    /** Returns those of the keys that no row here can have, since the key's columns cannot hold them. */
    public final Set<RowKey> unreadable(PlainTable table, List<RowKey> keys) {
        List<String> tuples = keys.stream()
                .flatMap(key -> tuple(table, key.values()).stream())
                .toList();
        Session session = shards().get(0);
        if (keys.isEmpty()
                || (tuples.size() == keys.size()
                        && keys.size() <= KEYS_PER_QUERY
                        && session.call(
                                "read " + table.name(),
                                () -> isReadable(session, table, keyIsAmong(table, String.join(", ", tuples)))))) {
            return Set.of();
        } else if (keys.size() == 1) {
            return Set.copyOf(keys);
        }
        Set<RowKey> found = new HashSet<>(unreadable(table, keys.subList(0, keys.size() / 2)));
        found.addAll(unreadable(table, keys.subList(keys.size() / 2, keys.size())));
        return found;
    }

    public final long count(PlainTable table) {
        return sum(table.name(), () -> "SELECT count(*) " + from(table, "true"));
    }

    /** Returns how many of the child's matching rows refer to a row that is not among the parent's. A null parent has none. */
    public final long countDangling(Reference reference, PlainTable child, @Nullable PlainTable parent) {
        return sum(child.name(), () -> {
            String children = "SELECT count(*) FROM (SELECT %s %s) AS child"
                    .formatted(names(reference.columns()), from(child, "true"));
            // DISTINCT keeps MySQL from going through a linked parent's keys once for each child.
            return parent == null
                    ? "%s WHERE %s".formatted(children, refers(reference, "child"))
                    : "%s LEFT JOIN (SELECT %s%s %s) AS parent ON %s WHERE %s AND parent.%s IS NULL"
                            .formatted(
                                    children,
                                    parent.linkedIn() == null ? "" : "DISTINCT ",
                                    names(reference.parentColumns()),
                                    from(parent, "true"),
                                    isParent(reference, "child", "parent"),
                                    refers(reference, "child"),
                                    quote(reference.parentColumns().get(0)));
        });
    }

    /** The column must hold numbers, and is read over the whole table. */
    public final List<BigInteger> extremes(TableName table, String column, boolean lowest) {
        String sql = "SELECT %s(%s) FROM %s".formatted(lowest ? "min" : "max", quote(column), quote(table));
        return shards().stream()
                .flatMap(session -> session
                        .call(
                                "read " + table,
                                () -> session.queryAsIs(sql, row -> Optional.ofNullable(row.getBigDecimal(1))))
                        .get(0)
                        .stream())
                .map(number -> number.setScale(0, lowest ? RoundingMode.CEILING : RoundingMode.FLOOR)
                        .toBigInteger())
                .toList();
    }

    /** Returns the child, with only the rows that refer to no row. If the parent is not there at all, that is any that refers to one. */
    public final PlainTable dangling(Reference reference, PlainTable child) {
        String alias = quote(child.name().name());
        String parent = child.name().name().equalsIgnoreCase("parent") ? "referred" : "parent";
        List<String> terms = new ArrayList<>(List.of(refers(reference, alias)));
        if (columns(reference.parent()).stream().map(Column::name).toList().containsAll(reference.parentColumns())) {
            terms.add("NOT EXISTS (SELECT 1 FROM %s AS %s WHERE %s)"
                    .formatted(quote(reference.parent()), parent, isParent(reference, alias, parent)));
        }
        if (reference.only() != null) {
            terms.add(reference.only());
        }
        return new PlainTable(child.name(), child.columns(), child.key(), String.join(" AND ", terms), null);
    }

    @Override
    public final void close() {
        closer.run();
    }

    /** A key from the other side can be one that this side cannot even read. No row has it then. */
    private void find(Session session, PlainTable table, List<String> tuples, Consumer<Row> rows) throws SQLException {
        String condition = keyIsAmong(table, String.join(", ", tuples));
        AtomicBoolean began = new AtomicBoolean();
        try {
            stream(session, table.columns(), from(table, condition), row -> {
                began.set(true);
                rows.accept(row);
            });
        } catch (SQLException e) {
            if (began.get() || !isAboutValue(e) || (tuples.size() == 1 && isReadable(session, table, condition))) {
                throw e;
            } else if (tuples.size() > 1) {
                find(session, table, tuples.subList(0, tuples.size() / 2), rows);
                find(session, table, tuples.subList(tuples.size() / 2, tuples.size()), rows);
            }
        }
    }

    /** If the condition is readable, then the failure was the filter's. */
    private boolean isReadable(Session session, PlainTable table, String condition) throws SQLException {
        try {
            stream(
                    session,
                    List.of(table.columns().get(table.key().get(0))),
                    from(table.whole(), condition),
                    row -> {});
            return true;
        } catch (SQLException e) {
            if (isAboutValue(e)) {
                return false;
            }
            throw e;
        }
    }

    private Optional<String> tuple(PlainTable table, Row key) {
        List<String> literals = IntStream.range(0, key.size())
                .mapToObj(
                        index -> literal(table.columns().get(table.key().get(index)), requireNonNull(key.text(index))))
                .flatMap(Optional::stream)
                .toList();
        return literals.size() == key.size() ? Optional.of("(" + String.join(", ", literals) + ")") : Optional.empty();
    }

    /** Returns the query for the table's rows that meet the condition, from FROM on. A filter may name its table, and may end in a comment. */
    public final String from(PlainTable table, String condition) throws SQLException {
        Scope scope = table.linkedIn();
        if (scope != null && !scope.wanted().table(table.name()).source().key().isEmpty()) {
            return "FROM %s WHERE %s"
                    .formatted(
                            new MembershipSql(this, membership(), scope, table.name(), LinkGraph.Role.IN_SCOPE).rows(),
                            condition);
        }
        return "FROM %s AS %s WHERE %s AND %s"
                .formatted(
                        quote(table.name()),
                        quote(table.name().name()),
                        condition,
                        scope != null
                                ? MembershipSql.isInScope(
                                        this,
                                        membership(),
                                        scope,
                                        scope.wanted().table(table.name()))
                                : Filter.enclose(Objects.requireNonNullElse(table.filter(), "true")));
    }

    private long sum(TableName table, Session.Work<String> query) {
        return shards().stream()
                .mapToLong(session -> session.call(
                        "count the rows of " + table,
                        () -> session.queryAsIs(query.run(), row -> row.getLong(1))
                                .get(0)))
                .sum();
    }

    private String names(List<String> columns) {
        return columns.stream().distinct().map(this::quote).collect(joining(", "));
    }

    /** Returns a condition that the row with that alias refers to some row. */
    private String refers(Reference reference, String child) {
        return reference.columns().stream()
                .map(column -> child + "." + quote(column) + " IS NOT NULL")
                .collect(joining(" AND "));
    }
}
