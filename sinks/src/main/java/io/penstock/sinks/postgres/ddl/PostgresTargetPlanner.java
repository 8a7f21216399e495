package io.penstock.sinks.postgres.ddl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.TypeParts;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TypeDefinition;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sinks.postgres.write.LocalTypes;
import io.penstock.sinks.postgres.write.PostgresColumnTypes;
import io.penstock.sinks.postgres.write.PostgresTable;
import io.penstock.sinks.postgres.write.PostgresTriggers;
import io.penstock.sinks.postgres.write.PostgresValueChecks;
import io.penstock.sinks.postgres.write.TypeComparison;
import io.penstock.sinks.sql.stamp.TableStamps;
import io.penstock.sinks.sql.table.RowTypes;
import io.penstock.sinks.sql.table.TargetRefusals;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out what the target needs, and what stands in the way. It changes nothing. */
public final class PostgresTargetPlanner {
    private static final int MAX_NAME_BYTES = 63;
    private static final Set<String> SYSTEM_COLUMNS = Set.of("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid");
    static final String CAN_INSTALL = """
            SELECT EXISTS (SELECT FROM pg_available_extension_versions v JOIN pg_available_extensions e USING (name)
                WHERE name = ? AND v.version = e.default_version AND e.installed_version IS NULL
                  AND (current_setting('is_superuser')::boolean
                       OR ((v.trusted OR NOT v.superuser) AND has_database_privilege(current_database(), 'CREATE'))))
            """;

    private static final String INSTALLED =
            "SELECT EXISTS (SELECT FROM pg_extension e JOIN pg_namespace n ON n.oid = extnamespace WHERE extname = ? AND nspname = ?)";

    private static final String UNGRANTED_SEQUENCES = """
            SELECT s.seqrelid::regclass::text FROM pg_attrdef d JOIN pg_attribute a ON a.attrelid = d.adrelid AND a.attnum = d.adnum
            JOIN pg_depend ON classid = 'pg_attrdef'::regclass AND objid = d.oid AND refclassid = 'pg_class'::regclass
            JOIN pg_sequence s ON s.seqrelid = refobjid
            WHERE d.adrelid = ?::oid AND a.attname::text <> ALL (?::text[]) AND NOT has_sequence_privilege(s.seqrelid, 'USAGE, UPDATE')
            """;

    private final Session session;
    private final TargetSettings settings;
    private final Findings findings;

    private final Set<String> statements = new LinkedHashSet<>();
    private final Set<String> schemas = new HashSet<>();
    private final Map<TableName, TablePlan> created = new HashMap<>();

    public PostgresTargetPlanner(Session session, TargetSettings settings, Findings findings) {
        this.session = session;
        this.settings = settings;
        this.findings = findings;
    }

    /** Returns the statements that create what a first start would find missing. */
    public List<String> plan(Scope scope, boolean firstStart, Map<String, Set<TableName>> others, TableStamps stamps) {
        if (firstStart) {
            attempt(() -> needSchema(PostgresTable.OWN_SCHEMA));
        }
        for (TablePlan plan : RowTypes.providersFirst(scope.tables())) {
            attempt(() -> {
                TargetRefusals.requireUnshared(plan, others);
                TargetRefusals.requireNotOwn(
                        plan, PostgresTable.nameOf(plan), new TableName(PostgresTable.OWN_SCHEMA, ""));
                Optional<PostgresTable> existing =
                        firstStart ? PostgresTable.find(session, plan) : PostgresTable.findDespiteTypes(session, plan);
                if (existing.isPresent()) {
                    use(existing.get(), firstStart);
                } else if (firstStart) {
                    create(plan);
                } else {
                    throw stamps.missing(plan);
                }
            });
        }
        return List.copyOf(statements);
    }

    private void attempt(Session.Step step) {
        findings.attempt(() -> session.run("inspect the tables", step));
    }

    private void use(PostgresTable table, boolean firstStart) throws SQLException {
        TablePlan plan = table.plan();
        if (!session.holds(
                "SELECT has_schema_privilege(?, 'USAGE')",
                PostgresTable.nameOf(plan).schema())) {
            throw missingGrant("USAGE ON SCHEMA "
                    + PostgresSql.quote(PostgresTable.nameOf(plan).schema()));
        }
        if (!session.holds(
                "SELECT bool_and(has_table_privilege(?::oid, p)) FROM pg_catalog.unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) AS p",
                table.oid())) {
            throw missingGrant("SELECT, INSERT, UPDATE, DELETE ON " + table.sqlName());
        }
        // The target's own columns take their defaults.
        List<String> sequences = session.texts(
                UNGRANTED_SEQUENCES, table.oid(), plan.output().columnNames().toArray(String[]::new));
        if (!sequences.isEmpty()) {
            throw missingGrant("USAGE ON SEQUENCE " + String.join(", ", sequences));
        }
        PostgresTriggers.requireNoneActing(session, new long[] {table.oid()}, true);
        if (session.holds("SELECT row_security_active(?::oid)", table.oid())) {
            throw PenstockException.fixable(
                    ErrorCode.ROW_SECURITY,
                    "Cannot write to the target's table %s: row security applies to the role %s."
                            .formatted(plan.targetName(), session.endpoint().user()),
                    "ALTER ROLE %s BYPASSRLS;"
                            .formatted(PostgresSql.quote(session.endpoint().user())));
        }
        if (!firstStart) {
            return;
        }
        for (Column column : plan.output().columns()) {
            if (!lacksRowType(plan, column)) {
                for (TypeDefinition definition : new LocalTypes(session, plan).definitionsOf(column)) {
                    exists(plan, definition);
                }
            }
        }
        if (session.holds("SELECT EXISTS (SELECT FROM %s)".formatted(table.sqlName()))) {

            return;
        }
        findings.note("Target: use the empty table %s%s"
                .formatted(plan.targetName(), table.constrained() ? ", through staging until it is live" : ""));
    }

    /** Postgres would cut a longer name without an error, and has columns of its own in every table. */
    static void requireUsableNames(TablePlan plan) {
        TableName table = PostgresTable.nameOf(plan);
        if (table.schema().startsWith("pg_") || table.schema().equals("information_schema")) {
            throw TargetRefusals.unusableName(plan, "the schema %s is the server's own".formatted(table.schema()));
        }
        List<String> columns = plan.output().columnNames();
        Stream.concat(
                        Stream.concat(Stream.of(table.schema(), table.name()), columns.stream())
                                .filter(name -> name.getBytes(UTF_8).length > MAX_NAME_BYTES),
                        columns.stream().filter(SYSTEM_COLUMNS::contains))
                .findFirst()
                .ifPresent(name -> {
                    throw TargetRefusals.unusableName(
                            plan,
                            "the name %s is too long for Postgres, or reserved there"
                                    .formatted(PostgresSql.quote(name)));
                });
    }

    private void create(TablePlan plan) throws SQLException {
        requireUsableNames(plan);
        needSchema(PostgresTable.nameOf(plan).schema());
        List<String> columns = new ArrayList<>();
        for (Column column : plan.output().columns()) {
            attempt(() -> columns.add(definition(plan, column)));
        }
        if (!plan.output().key().isEmpty()) {
            columns.add(
                    "PRIMARY KEY (%s)".formatted(PostgresSql.names(plan.output().keyColumns())));
        }
        statements.add("CREATE TABLE %s (%s)"
                .formatted(PostgresSql.quote(PostgresTable.nameOf(plan)), String.join(", ", columns)));
        created.put(PostgresTable.nameOf(plan), plan);
        findings.note("Target: create the table " + PostgresTable.nameOf(plan));
        adviseOnFlags(plan);
    }

    /** Only the user knows whether the application has stored other numbers there, or will write true and false. */
    private void adviseOnFlags(TablePlan plan) {
        String types = plan.output().columns().stream()
                .filter(column -> column.type().matches("(tinyint|bit)\\(1\\)")
                        && !plan.onTarget().types().containsKey(column.name())
                        && !plan.isIn(PostgresSql.DIALECT))
                .map(column -> column.name() + ": boolean")
                .collect(joining(", "));
        if (!types.isEmpty()) {
            findings.note("Target: if the application is to write true and false to %s, give it `types: {%s}`"
                    .formatted(plan.name(), types));
        }
    }

    /** Returns the column's type here. Whatever that needs is created. */
    String provideType(TablePlan plan, Column column) throws SQLException {
        requireUsableNames(plan);
        String type = typeOf(plan, column);
        executeStatements();
        return type;
    }

    /** Creates those of the types that are missing. */
    void provide(TablePlan plan, List<TypeDefinition> definitions) throws SQLException {
        for (TypeDefinition definition : definitions) {
            if (definition.createSql() != null && !exists(plan, definition)) {
                needSchema(definition.schema());
                statements.add(definition.createSql());
            }
        }
        executeStatements();
    }

    private void executeStatements() throws SQLException {
        for (String statement : statements) {
            session.execute(statement);
        }
        statements.clear();
    }

    private String definition(TablePlan plan, Column column) throws SQLException {
        boolean own = plan.isIn(PostgresSql.DIALECT);
        boolean nullable = column.nullable() || (!own && PostgresValueChecks.mayGetNull(column.portable(), settings));
        return PostgresSql.quote(column.name()) + " " + typeOf(plan, column) + (nullable ? "" : " NOT NULL");
    }

    private String typeOf(TablePlan plan, Column column) throws SQLException {
        Optional<String> chosen = new PostgresColumnTypes(session, plan).chosen(column);
        if (chosen.isPresent()) {
            return chosen.get();
        }
        return plan.isIn(PostgresSql.DIALECT) ? ownType(plan, column) : PostgresTable.typeFor(plan, column);
    }

    /** Returns the column's own type, after planning whatever that needs; or text, if the target cannot have it. */
    private String ownType(TablePlan plan, Column column) throws SQLException {
        LocalTypes local = new LocalTypes(session, plan);
        if (lacksRowType(plan, column)) {
            findings.note("Target: keep %s of %s as text, because it holds rows of a table that has other columns there"
                    .formatted(column.name(), plan.name()));
            return "text";
        }
        List<TypeDefinition> missing = new ArrayList<>();
        for (TypeDefinition definition : local.definitionsOf(column)) {
            if (providerOf(definition) != null || exists(plan, definition)) {
                continue;
            }
            if (definition.createSql() == null
                    || (definition.kind() == TypeDefinition.Kind.EXTENSION
                            && !session.holds(CAN_INSTALL, definition.name()))) {
                findings.note("Target: keep %s of %s as text, because %s cannot be created there"
                        .formatted(column.name(), plan.name(), definition.name()));
                return "text";
            }
            missing.add(definition);
        }
        for (TypeDefinition definition : missing) {
            needSchema(definition.schema());
            if (statements.add(requireNonNull(definition.createSql()))) {
                findings.note("Target: create the %s %s"
                        .formatted(definition.kind().name().toLowerCase(Locale.ROOT), definition.name()));
            }
        }
        String collation = column.collation();
        if (collation != null
                && missing.stream().noneMatch(definition -> definition.name().equals(collation))
                && !hasCollation(collation)) {
            findings.note("Target: leave out the collation of %s of %s, because it lacks %s"
                    .formatted(column.name(), plan.name(), collation));
            return local.typeOf(column);
        }
        return local.typeOf(column) + PostgresSql.collate(column);
    }

    private boolean lacksRowType(TablePlan plan, Column column) throws SQLException {
        for (TypeDefinition definition : new LocalTypes(session, plan).definitionsOf(column)) {
            TablePlan provider = providerOf(definition);
            if (provider != null
                    && !(provider.onTarget().types().isEmpty()
                            && provider.output().columnNames().equals(TypeParts.fieldNames(definition)))) {
                return true;
            }
        }
        return new TypeComparison(session, plan).lacksRowType(column);
    }

    /** Returns the table that is about to be created under the type's name, if any. */
    private @Nullable TablePlan providerOf(TypeDefinition definition) {
        return definition.kind() == TypeDefinition.Kind.TYPE ? created.get(TableName.parse(definition.name())) : null;
    }

    /** Refuses a type that has only the name in common. */
    private boolean exists(TablePlan plan, TypeDefinition wanted) throws SQLException {
        return switch (wanted.kind()) {
            case EXTENSION -> session.holds(INSTALLED, wanted.name(), wanted.schema());
            case COLLATION -> hasCollation(wanted.name());
            case TYPE -> new TypeComparison(session, plan).exists(wanted);
        };
    }

    private boolean hasCollation(String name) throws SQLException {
        return session.holds("SELECT to_regcollation(?) IS NOT NULL", name);
    }

    private void needSchema(String schema) throws SQLException {
        if (!schemas.add(schema)) {
            return;
        }
        Optional<Boolean> mayCreate = session.queryFirst(
                "SELECT has_schema_privilege(oid, 'CREATE') AND has_schema_privilege(oid, 'USAGE') FROM pg_namespace WHERE nspname = ?",
                row -> row.getBoolean(1),
                schema);
        if (mayCreate.isEmpty()) {
            if (!session.holds("SELECT has_database_privilege(current_database(), 'CREATE')")) {
                throw missingGrant("CREATE ON DATABASE "
                        + PostgresSql.quote(session.endpoint().database()));
            }
            statements.add("CREATE SCHEMA " + PostgresSql.quote(schema));
        } else if (!mayCreate.get()) {
            throw missingGrant("USAGE, CREATE ON SCHEMA " + PostgresSql.quote(schema));
        }
    }

    private PenstockException missingGrant(String privilege) {
        String user = session.endpoint().user();
        return PenstockException.fixable(
                ErrorCode.MISSING_GRANT,
                "Cannot write to the target %s: the role %s lacks %s.".formatted(session.endpoint(), user, privilege),
                "GRANT %s TO %s;".formatted(privilege, PostgresSql.quote(user)));
    }
}
