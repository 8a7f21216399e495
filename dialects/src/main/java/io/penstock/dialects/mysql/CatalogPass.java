package io.penstock.dialects.mysql;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog.Attribute;
import io.penstock.dialects.mysql.MysqlCatalog.UniqueIndex;
import io.penstock.model.table.TableName;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * One look at the catalog of many tables, which are read in groups, since most of a query's time goes to planning it. An answer can be as old as
 * this object, so it must not be kept.
 */
public final class CatalogPass {
    private static final int TABLES_PER_QUERY = 200;

    private final Session session;
    private final Map<TableName, List<TableName>> groups = new HashMap<>();
    private final Answers<MysqlCatalog.Table> tables = new Answers<>(MysqlCatalog.TABLE);
    private final Answers<Attribute> columns = new Answers<>(MysqlCatalog.COLUMNS);
    private final Answers<MysqlCatalog.IndexPart> indexes = new Answers<>(MysqlCatalog.UNIQUE_INDEXES);

    /** The names are those that will be asked for. Any other takes a query of its own. */
    public CatalogPass(Session session, List<TableName> expected) {
        this.session = session;
        // The catalog cannot hold a name beyond the basic plane, and would refuse the whole group for it.
        Map<String, List<TableName>> byDatabase = expected.stream()
                .filter(table -> table.name().codePoints().allMatch(Character::isBmpCodePoint))
                .collect(Collectors.groupingBy(TableName::schema));
        for (List<TableName> all : byDatabase.values()) {
            for (int from = 0; from < all.size(); from += TABLES_PER_QUERY) {
                List<TableName> group = all.subList(from, Math.min(all.size(), from + TABLES_PER_QUERY));
                group.forEach(table -> groups.put(table, group));
            }
        }
    }

    public Session session() {
        return session;
    }

    public Optional<MysqlCatalog.Table> find(TableName table) throws SQLException {
        return tables.of(table).stream().findFirst();
    }

    public List<Attribute> attributes(TableName table) throws SQLException {
        return columns.of(table);
    }

    /** The primary key comes first. */
    public List<UniqueIndex> uniqueIndexes(TableName table) throws SQLException {
        return MysqlCatalog.toIndexes(indexes.of(table));
    }

    private final class Answers<T> {
        private final CatalogQuery<T> query;
        private final Map<TableName, Map<String, List<T>>> byFirstOfGroup = new HashMap<>();

        Answers(CatalogQuery<T> query) {
            this.query = query;
        }

        /** A table that its group does not show may be spelled in another case, so the server is asked for it alone. */
        List<T> of(TableName table) throws SQLException {
            List<TableName> group = groups.getOrDefault(table, List.of(table));
            if (group.size() == 1) {
                return query.of(session, table);
            }
            Map<String, List<T>> all = byFirstOfGroup.get(group.get(0));
            if (all == null) {
                all = query.ofEach(session, group);
                byFirstOfGroup.put(group.get(0), all);
            }
            List<T> own = all.get(table.name());
            return own != null ? own : query.of(session, table);
        }
    }
}
