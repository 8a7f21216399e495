package io.penstock.sinks.mysql.ddl;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.Grants;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.mysql.structure.DatabaseCollation;
import io.penstock.dialects.mysql.structure.StoredCode;
import io.penstock.dialects.mysql.structure.StoredCode.Kind;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Feature;
import io.penstock.model.table.TableName;
import io.penstock.sinks.mysql.write.ColumnMapper;
import io.penstock.sinks.mysql.write.MysqlTriggers;
import io.penstock.sinks.sql.database.BuildStep;
import io.penstock.sinks.sql.database.BuildStep.Maker;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Words the source's sequences, routines, views and triggers for the target, under the names that things have there. */
final class MysqlCodeSql {
    private static final String NO_PLACE = "no table of the pipeline arrives in its database";

    private final Session session;
    private final ColumnMapper mapper;
    private final String database;
    private final boolean mariaDb;
    private final CodeNames names;
    private final Grants grants;
    private final boolean distrusted;

    MysqlCodeSql(Session session, ColumnMapper mapper, Scope scope) throws SQLException {
        this.session = session;
        this.mapper = mapper;
        this.database = MysqlCatalog.database(session);
        this.mariaDb = MysqlConnector.isMariaDb(session);
        this.names = new CodeNames(scope.tables(), database);
        this.grants = Grants.of(session);
        this.distrusted = !grants.hasGlobal("SUPER")
                && session.holds("SELECT @@log_bin AND NOT @@log_bin_trust_function_creators");
    }

    BuildStep of(Maker maker, StoredCode code) throws SQLException {
        TableName name = code.kind() == Kind.TRIGGER
                ? new TableName(
                        maker.table().qualified(database).schema(), code.name().name())
                : names.ofObject(code.name()).orElse(null);
        if (name == null) {
            return maker.leftOut(NO_PLACE);
        }
        String flaw = flawOf(code, name);
        if (flaw != null) {
            return maker.leftOut(flaw);
        }
        String text = names.textOf(code, name.schema());
        String quoted = MysqlSql.quote(name.name());
        String rest = code.kind() == Kind.TRIGGER
                ? "TRIGGER %s %s ON %s FOR EACH ROW %s%s"
                        .formatted(
                                quoted,
                                code.head(),
                                MysqlSql.quote(maker.table().name()),
                                order(code),
                                MysqlTriggers.guarded(text))
                : "%s %s %s%s%s"
                        .formatted(code.head(), code.kind(), quoted, text.startsWith("(") ? "" : " ", text)
                        .stripLeading();
        String settings = settings(code, name);
        boolean isRelation = code.kind() == Kind.VIEW || code.kind() == Kind.SEQUENCE;
        return maker.worded(
                // A default needs its sequence. Triggers would slow the copy.
                code.kind() == Kind.SEQUENCE ? Feature.Timing.WITH_TABLES : Feature.Timing.ONCE_LIVE,
                new Feature.Statements(
                        settings + "CREATE " + rest,
                        isRelation ? settings + "CREATE OR REPLACE " + rest : null,
                        "DROP %s IF EXISTS %s".formatted(code.kind(), MysqlSql.quote(name.relativeTo(database))),
                        probe(code.kind(), name.relativeTo(database)),
                        null));
    }

    /** The database is the user's, so it is not altered. */
    List<BuildStep> of(Maker maker, DatabaseCollation wanted) throws SQLException {
        TableName home = names.ofObject(new TableName(wanted.database(), "")).orElse(null);
        if (home == null || !mapper.hasCollation(wanted.collation())) {
            return List.of();
        }
        String held = session.text(
                "SELECT coalesce((SELECT default_collation_name FROM information_schema.schemata WHERE schema_name = ?), @@collation_server)",
                home.schema());
        return held.equals(wanted.collation())
                ? List.of()
                : List.of(maker.leftOut(
                        "the database is yours to alter. Routines and later tables go by it, so first run ALTER DATABASE %s COLLATE %s"
                                .formatted(MysqlSql.quote(home.schema()), wanted.collation())));
    }

    /** Words a default that reads a sequence. */
    BuildStep of(Maker maker, Feature.Default value) {
        return names.ofDefault(value.sql())
                .map(sql -> maker.atOnce(BuildStep.Kind.DEFAULT, value.column(), sql))
                .orElseGet(() -> maker.leftOut("its sequence has no place on the target"));
    }

    private @Nullable String flawOf(StoredCode code, TableName name) {
        if (code.kind() == Kind.SEQUENCE && !mariaDb) {
            return "MySQL has no sequences";
        }
        TableName all = new TableName(name.schema(), "*");
        List<String> needed = switch (code.kind()) {
            case SEQUENCE -> List.of("CREATE");
            case VIEW -> List.of("CREATE VIEW");
            case FUNCTION, PROCEDURE -> List.of("CREATE ROUTINE", "ALTER ROUTINE", "EXECUTE");
            case TRIGGER -> List.of();
        };
        String missing =
                needed.stream().filter(privilege -> !grants.has(privilege, all)).collect(joining(", "));
        if (!missing.isEmpty()) {
            return "the target's account may not create it without "
                    + grants.sqlFor(missing, all).replaceFirst(";$", "");
        } else if (distrusted && (code.kind() == Kind.FUNCTION || code.kind() == Kind.TRIGGER)) {
            return "a target with a binlog takes it only from an account with SUPER, or after SET GLOBAL log_bin_trust_function_creators = 1";
        }
        return names.flawOf(code);
    }

    /** Code keeps the settings under which it was created. {@link CodeRunner} puts ours back. */
    private String settings(StoredCode code, TableName name) throws SQLException {
        String use = name.schema().equals(database) ? "" : "USE %s; ".formatted(MysqlSql.quote(name.schema()));
        if (code.kind() == Kind.SEQUENCE) {
            return use;
        }
        // MySQL always acts so, and no longer knows the word.
        String mode = Stream.of(code.mode().split(","))
                .filter(word -> mariaDb || !word.equals("NO_AUTO_CREATE_USER"))
                .collect(joining(","));
        return "%sSET sql_mode = %s, collation_connection = %s; "
                .formatted(
                        use,
                        MysqlSql.string(mode),
                        MysqlSql.string(
                                mapper.hasCollation(code.collation()) ? code.collation() : "utf8mb4_unicode_520_ci"));
    }

    /** {@link CodeRunner} keeps the first of the listed triggers that the target has. */
    private static String order(StoredCode trigger) {
        return trigger.precedes().isEmpty()
                ? ""
                : trigger.precedes().stream().map(MysqlSql::quote).collect(joining(", ", "PRECEDES ", " "));
    }

    private static String probe(Kind kind, TableName name) {
        String query = switch (kind) {
            case SEQUENCE, VIEW -> "tables WHERE table_schema = %s AND table_name = %s";
            case FUNCTION, PROCEDURE ->
                "routines WHERE routine_schema = %s AND routine_name = %s AND routine_type = '" + kind + "'";
            case TRIGGER -> "triggers WHERE trigger_schema = %s AND trigger_name = %s";
        };
        return "SELECT 1 FROM information_schema."
                + query.formatted(
                        name.isInDefaultSchema() ? "database()" : MysqlSql.string(name.schema()),
                        MysqlSql.string(name.name()));
    }
}
