package io.penstock.sources.mysql.rows;

import io.penstock.model.table.TablePlan;
import io.penstock.sources.mysql.binlog.Event;
import io.penstock.sources.mysql.binlog.TableMap;
import io.penstock.sources.mysql.binlog.value.Bytes;
import io.penstock.sources.mysql.shared.query.Charsets;
import io.penstock.sources.mysql.shared.statement.CapturedTables;
import io.penstock.sources.mysql.shared.statement.CatalogProof;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** What each table id in the binlog stands for. */
public final class Layouts {
    private static final int MAX_REMEMBERED = 10_000;

    /** @param map the event's bytes, which change with the table */
    private record Known(byte[] map, Optional<TableLayout> layout) {}

    private final CapturedTables captured;
    private final CatalogProof proof;
    private final Charsets charsets;
    private final boolean mariaDb;
    private final Consumer<TablePlan> opened;
    private final Map<Long, Known> byId = new HashMap<>();

    /** Tells of each captured table that the server may have opened anew. */
    public Layouts(
            CapturedTables captured,
            CatalogProof proof,
            Charsets charsets,
            boolean mariaDb,
            Consumer<TablePlan> opened) {
        this.opened = opened;
        this.captured = captured;
        this.proof = proof;
        this.charsets = charsets;
        this.mariaDb = mariaDb;
    }

    public void learn(Event tableMap) {
        Bytes body = tableMap.body();
        long id = TableMap.idOf(tableMap);
        Known known = byId.get(id);
        if (known == null
                || !Arrays.equals(
                        known.map(),
                        0,
                        known.map().length,
                        body.array(),
                        body.position(),
                        body.position() + body.remaining())) {
            TableMap map = TableMap.of(tableMap);
            byId.put(
                    id,
                    new Known(
                            body.rest().take(body.remaining()),
                            TableLayout.of(map, captured, proof, charsets, mariaDb)));
            Optional.ofNullable(captured.plan(map.table())).ifPresent(opened);
        }
    }

    /** The result is empty if the rows' table is nothing to us. */
    public Optional<TableLayout> of(Event rows) {
        Known known = byId.get(TableMap.idOf(rows));
        if (known == null) {
            // MariaDB can end a statement with an event of no table and no rows.
            if (TableMap.isNoTable(TableMap.idOf(rows))) {
                return Optional.empty();
            }
            throw Bytes.unreadable("rows came before the map of their table");
        }
        return known.layout();
    }

    /** This is called only between statements, each of which maps its tables again. */
    public void forget() {
        byId.clear();
    }

    /** Bounds what is remembered. Like {@link #forget}, it is for the time between statements. */
    public void trim() {
        if (byId.size() > MAX_REMEMBERED) {
            forget();
        }
    }
}
