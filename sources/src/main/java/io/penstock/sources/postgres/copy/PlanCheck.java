package io.penstock.sources.postgres.copy;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.dialects.postgres.PostgresCatalog.Attribute;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.Tracking;
import io.penstock.sources.postgres.table.TableColumns;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Holds the tables that are being copied to their plans. While a table's catalog rows stay as they were, that takes one query. */
final class PlanCheck {
    // The session has the role's search path, on which anything can be overloaded.
    private static final String ROW_VERSIONS = """
            SELECT a.attrelid::pg_catalog.text, a.xmin::pg_catalog.text FROM pg_catalog.pg_attribute a
            WHERE a.attrelid OPERATOR(pg_catalog.=) pg_catalog.to_regclass(?::pg_catalog.text)::pg_catalog.oid
            UNION ALL
            SELECT i.indexrelid::pg_catalog.text, i.xmin::pg_catalog.text FROM pg_catalog.pg_index i
            WHERE i.indrelid OPERATOR(pg_catalog.=) pg_catalog.to_regclass(?::pg_catalog.text)::pg_catalog.oid
            """;

    private final Session session;
    private @Nullable TablePlan passed;
    private List<String> passedVersions = List.of();

    PlanCheck(Session session) {
        this.session = session;
    }

    /** See {@link io.penstock.sources.engine.ChunkReader#requireAsPlanned}. */
    void require(TablePlan table) throws SQLException {
        String name = PostgresSql.quote(table.name());
        List<String> versions =
                session.query(ROW_VERSIONS, row -> row.getString(1) + ":" + row.getString(2), name, name);
        if (table.equals(passed) && versions.equals(passedVersions)) {
            return;
        }
        Optional<String> difference = SearchPath.ours(session, () -> differenceFrom(table));
        if (difference.isPresent()) {
            throw ScopeDefinition.schemaChanged(table.name(), difference.get());
        }
        passed = table;
        passedVersions = versions;
    }

    private Optional<String> differenceFrom(TablePlan table) throws SQLException {
        Long oid = PostgresCatalog.findOid(session, table.name()).orElse(null);
        if (oid == null) {
            return Optional.of("it was dropped or renamed while it was copied");
        }
        List<Column> columns = PostgresCatalog.attributes(session, oid).stream()
                .map(Attribute::column)
                .toList();
        if (!TableColumns.beginAsPlanned(columns, table)) {
            return Optional.of("a column was dropped, renamed or retyped while it was copied");
        }
        List<String> key = table.source().key().stream()
                .map(columns::get)
                .filter(column -> !column.nullable())
                .map(Column::name)
                .toList();
        return table.tracking() != Tracking.UNIQUE_KEY
                        || PostgresCatalog.uniqueIndexes(session, oid).stream()
                                .anyMatch(index -> index.immediate() && key.containsAll(index.columns()))
                ? Optional.empty()
                : Optional.of("its key is no longer unique and NOT NULL");
    }
}
