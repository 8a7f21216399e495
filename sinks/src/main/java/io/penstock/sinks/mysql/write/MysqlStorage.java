package io.penstock.sinks.mysql.write;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.Grants;
import io.penstock.dialects.mysql.TableIdentity;
import io.penstock.model.table.TableName;
import io.penstock.sinks.sql.database.TableStorage;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Stamps a table with InnoDB's ids for it. An account without PROCESS cannot see those, and has only the time at which the table was
 * made or last altered.
 */
public final class MysqlStorage implements TableStorage {
    private static final String BY_IDS = "ids ";
    private static final String BY_TIME = "created ";
    /** Our own ALTER TABLE changes the time too. */
    private static final String UNSETTLED = "building";

    private final Session session;
    private final Session.Work<Grants> grants;

    public MysqlStorage(Session session, Session.Work<Grants> grants) {
        this.grants = grants;
        this.session = session;
    }

    /** A global privilege holds for as long as the session does. */
    @Override
    public boolean showsTruncation() throws SQLException {
        return grants.run().hasGlobal("PROCESS");
    }

    @Override
    public Map<TableName, String> stamps(Collection<TableName> tables, boolean building) throws SQLException {
        String database = session.endpoint().database();
        Map<TableName, TableIdentity> identities = TableIdentity.read(
                session, tables.stream().map(table -> table.qualified(database)).toList());
        Map<TableName, String> stamps = new HashMap<>();
        for (TableName table : tables) {
            TableIdentity identity = requireNonNull(identities.get(table.qualified(database)));
            if (!identity.equals(TableIdentity.NONE)) {
                stamps.put(
                        table,
                        showsTruncation()
                                ? BY_IDS + identity.storage()
                                : building ? UNSETTLED : BY_TIME + identity.createdSeconds());
            }
        }
        return stamps;
    }

    /** Nothing tells a rebuild from a table that was emptied and filled again. Stamps of two kinds say nothing of each other. */
    @Override
    public boolean keepsRows(TableName table, String before, String now, String stampRow) {
        return Stream.of(BY_IDS, BY_TIME).noneMatch(kind -> before.startsWith(kind) && now.startsWith(kind));
    }

    /** Looks only in the table's own database, and only by ids, since many tables can have been made in one second. */
    @Override
    public List<TableName> mayBeRenamedTo(TableName missing, String stamp) throws SQLException {
        if (!stamp.startsWith(BY_IDS) || stamp.equals(BY_IDS + TableIdentity.NONE.storage())) {
            return List.of();
        }
        return session.query(
                "SELECT table_name FROM information_schema.tables WHERE table_schema = ? AND table_type <> 'VIEW'",
                row -> new TableName(missing.schema(), row.getString(1)),
                missing.qualified(session.endpoint().database()).schema());
    }
}
