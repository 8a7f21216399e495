package io.penstock.sources.postgres.copy;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.connect.PostgresConnector;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.common.SnapshotLookup;
import io.penstock.sources.postgres.filter.FilterSettings;
import io.penstock.sources.postgres.filter.FilterText;
import io.penstock.sources.postgres.position.LogFlush;
import io.penstock.sources.postgres.position.PostgresPosition;
import io.penstock.sources.postgres.position.Visibility;
import io.penstock.sources.postgres.table.SourceEncoding;
import io.penstock.sources.postgres.table.TableSql;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads rows back from Postgres. */
public final class PostgresRowLookup extends SnapshotLookup {
    private static final String NEW_FILE_SINCE_SNAPSHOT = """
            SELECT EXISTS (SELECT FROM pg_class WHERE relkind = 'r' AND relfilenode <> pg_relation_filenode(oid)
                           AND oid IN (SELECT ?::regclass UNION SELECT relid FROM pg_partition_tree(?::regclass)));
            ROLLBACK TO SAVEPOINT unlocked
            """;

    private final Session session;
    private final LogFlush flush;
    private final Map<TablePlan, String> queries = new HashMap<>();
    // For what cannot be done inside a snapshot's transaction. Most jobs never need it.
    private @Nullable Session aside;
    private long newestCopy;
    private String settings = "";

    public PostgresRowLookup(Session session) {
        super(session);
        this.session = session;
        this.flush = new LogFlush(session, () -> LogFlush.nudge(aside()));
    }

    @Override
    protected View openSnapshot(Transaction wanted) throws SQLException {
        Visibility visibility = Visibility.of(
                session, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT pg_current_snapshot(); SAVEPOINT unlocked");
        PostgresPosition now = PostgresPosition.now(session);
        flush.await();
        return new View(
                transaction ->
                        visibility.sees(PostgresPosition.xidOf(transaction), PostgresPosition.endLsnOf(transaction)),
                now.text());
    }

    @Override
    protected Answer find(TablePlan table, Row key) throws SQLException {
        followSettings(table);
        List<Row> rows = select(table, key);
        // After a TRUNCATE, even an older snapshot finds the table empty.
        String name = PostgresSql.quote(table.name());
        return new Answer(rows, rows.isEmpty() && session.holds(NEW_FILE_SINCE_SNAPSHOT, name, name));
    }

    @Override
    protected PenstockException failure(TablePlan table, String rows, SQLException cause) {
        Optional<SourceEncoding> stored = SourceEncoding.failedOn(cause)
                ? session.call("read " + table.name(), () -> SourceEncoding.of(session))
                : Optional.empty();
        return stored.map(encoding -> encoding.unreadable(rows, table))
                .orElseGet(() -> TableSql.failure(session, table, rows, cause));
    }

    @Override
    public void close() {
        if (aside != null) {
            aside.close();
        }
        super.close();
    }

    /** This session outlives a re-copy, whose cause can be a setting that only new sessions get. */
    private void followSettings(TablePlan table) throws SQLException {
        if (table.copy() > newestCopy && !table.filterBases().isEmpty()) {
            try (Session fresh = PostgresConnector.readOnly(session.endpoint())) {
                settings = FilterSettings.toMatch(session, fresh);
            }
            newestCopy = table.copy();
        }
    }

    private List<Row> select(TablePlan table, Row key) throws SQLException {
        if (IntStream.range(0, key.size()).mapToObj(key::cell).anyMatch(SourceEncoding::isUnreadable)) {
            return session.query(
                    settings + query(table, index -> SourceEncoding.literal(key.cell(index))), Session::toRow);
        }
        if (!queries.containsKey(table)) {
            queries.put(table, query(table, index -> "?::text"));
        }
        return session.query(
                settings + queries.get(table),
                Session::toRow,
                IntStream.range(0, key.size()).mapToObj(key::text).toArray());
    }

    private Session aside() {
        if (aside == null) {
            aside = PostgresConnector.readOnly(session.endpoint());
        }
        return aside;
    }

    /** The rollback keeps the snapshot and drops the table's lock. */
    private String query(TablePlan table, IntFunction<String> keyText) throws SQLException {
        return "SELECT %s FROM %s WHERE %s AND %s LIMIT 2; ROLLBACK TO SAVEPOINT unlocked"
                .formatted(
                        PostgresSql.names(table.output().columns()),
                        TableSql.from(table.name()),
                        TableSql.keyOperators(session, table)
                                .equal(TableSql.key(table), TableSql.asKey(table, keyText)),
                        FilterText.forPreparing(table.where()));
    }
}
