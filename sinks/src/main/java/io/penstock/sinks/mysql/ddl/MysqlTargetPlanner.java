package io.penstock.sinks.mysql.ddl;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.Grants;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.Findings;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableSchema;
import io.penstock.sinks.mysql.write.ColumnMapper;
import io.penstock.sinks.mysql.write.MysqlTable;
import io.penstock.sinks.mysql.write.MysqlTriggers;
import io.penstock.sinks.mysql.write.MysqlValueChecks;
import io.penstock.sinks.sql.stamp.TableStamps;
import io.penstock.sinks.sql.table.TargetRefusals;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Works out what the target needs, and what stands in the way. It changes nothing. */
public final class MysqlTargetPlanner {
    /** These privileges are needed to make, write and drop a table. */
    public static final List<String> OWNING = List.of("SELECT", "INSERT", "UPDATE", "DELETE", "CREATE", "DROP");

    private static final List<String> WRITING = OWNING.subList(0, 4);
    private static final Pattern PLAIN_NAME = Pattern.compile("[\\x{1}-\\x{FFFF}]{0,64}(?<! )");

    private final Session session;
    private final Grants grants;
    private final ColumnMapper mapper;
    private final Findings findings;
    private final Set<String> statements = new LinkedHashSet<>();

    public MysqlTargetPlanner(Session session, Grants grants, ColumnMapper mapper, Findings findings) {
        this.session = session;
        this.grants = grants;
        this.mapper = mapper;
        this.findings = findings;
    }

    public static void requireGrants(Session session, Grants grants, TableName table, List<String> privileges) {
        String missing = privileges.stream()
                .filter(privilege -> !grants.has(privilege, table))
                .collect(joining(", "));
        if (!missing.isEmpty()) {
            throw PenstockException.fixable(
                    ErrorCode.MISSING_GRANT,
                    "Cannot write to the target %s: the account %s lacks %s on %s."
                            .formatted(session.endpoint(), session.endpoint().user(), missing, table),
                    grants.sqlFor(missing, new TableName(table.schema(), "*")));
        }
    }

    /** Returns the statements that create what a first start would find missing. */
    public List<String> plan(
            Scope scope,
            boolean firstStart,
            Map<String, Set<TableName>> others,
            Predicate<TablePlan> replaceable,
            TableStamps stamps) {
        for (TablePlan plan : scope.tables()) {
            findings.attempt(() -> session.run("inspect the tables", () -> {
                TargetRefusals.requireUnshared(plan, others);
                TargetRefusals.requireNotOwn(plan, MysqlTable.nameOf(plan), new TableName("", MysqlTable.OWN_PREFIX));
                requireGrants(session, grants, MysqlTable.nameOf(plan), WRITING);
                Optional<MysqlTable> existing = MysqlTable.find(session, mapper, plan);
                if (existing.isPresent()) {
                    use(existing.get(), firstStart, replaceable.test(plan));
                } else if (firstStart) {
                    create(plan);
                } else {
                    throw stamps.missing(plan);
                }
            }));
        }
        return List.copyOf(statements);
    }

    private void use(MysqlTable table, boolean firstStart, boolean replaceable) throws SQLException {
        TablePlan plan = table.plan();
        // Without this grant, the table would seem to have no triggers.
        requireGrants(session, grants, MysqlTable.nameOf(plan), List.of("TRIGGER"));
        MysqlTriggers.requireAllStandAside(session, plan);
        if (!firstStart) {
            return;
        } else if (!session.queryAsIs(
                        "SELECT 1 FROM %s LIMIT 1".formatted(MysqlSql.quote(MysqlTable.nameOf(plan))), row -> true)
                .isEmpty()) {
            if (!replaceable) {
                throw new PenstockException(
                        ErrorCode.TARGET_NOT_EMPTY,
                        "Cannot start: the target's table %s already holds rows. Outside the URL's database, Penstock deletes only the pipeline's own, so empty it yourself."
                                .formatted(plan.targetName()));
            }
            return;
        }
        findings.note("Target: use the empty table %s%s"
                .formatted(plan.targetName(), table.constrained() ? ", through staging until it is live" : ""));
    }

    private void create(TablePlan plan) throws SQLException {
        TableName name = MysqlTable.nameOf(plan);
        requireGrants(session, grants, name, List.of("CREATE", "TRIGGER"));
        requireUsableNames(plan);
        if (!name.isInDefaultSchema()) {
            statements.add("CREATE DATABASE IF NOT EXISTS " + MysqlSql.quote(name.schema()));
        }
        TableSchema table = plan.output();
        List<ColumnMapper.Mapped> mapped = mapper.map(plan);
        List<String> columns = new ArrayList<>();
        for (int place = 0; place < mapped.size(); place++) {
            columns.add(definition(plan, place, mapped.get(place)));
        }
        if (!table.key().isEmpty()) {
            columns.add("PRIMARY KEY (%s)"
                    .formatted(mapper.keyParts(
                            table.keyColumns().stream().map(Column::name).toList(),
                            table.key().stream()
                                    .map(place -> mapped.get(place).type())
                                    .toList())));
        }
        statements.add("CREATE TABLE %s (%s) ENGINE = InnoDB ROW_FORMAT = DYNAMIC"
                .formatted(MysqlSql.quote(name), String.join(", ", columns)));
        findings.note("Target: create the table " + name);
    }

    private String definition(TablePlan plan, int place, ColumnMapper.Mapped mapped) throws SQLException {
        Column column = plan.output().columns().get(place);
        if (mapped.loss() != null) {
            findings.note("Target: keep %s of %s as %s, without %s"
                    .formatted(column.name(), plan.name(), mapped.definition(), mapped.loss()));
        }
        return columnSql(session, plan, place, mapped);
    }

    static String columnSql(Session session, TablePlan plan, int place, ColumnMapper.Mapped mapped)
            throws SQLException {
        Column column = plan.output().columns().get(place);
        boolean nullable =
                !plan.output().key().contains(place) && (column.nullable() || mustTakeNull(session, plan, column));
        return "%s %s %s%s"
                .formatted(
                        MysqlSql.quote(column.name()),
                        mapped.definition(),
                        nullable ? "NULL" : "NOT NULL",
                        isHidden(session, plan, column) ? " INVISIBLE" : "");
    }

    /** Returns whether a column outside the key must take NULL, whatever the source's column does. */
    static boolean mustTakeNull(Session session, TablePlan plan, Column column) throws SQLException {
        return (isHidden(session, plan, column) && MysqlConnector.isMariaDb(session))
                || (!plan.isIn(MysqlSql.DIALECT) && MysqlValueChecks.mayGetNull(column.portable()));
    }

    /** MariaDB hides only a column that an insert may leave out, and no server hides all. */
    private static boolean isHidden(Session session, TablePlan plan, Column column) throws SQLException {
        return column.invisible()
                && !(MysqlConnector.isMariaDb(session)
                        && plan.output().keyColumns().contains(column))
                && !plan.output().columns().stream().allMatch(Column::invisible);
    }

    static void requireUsableNames(TablePlan plan) {
        if (MysqlCatalog.SYSTEM_DATABASES.contains(plan.targetName().schema())) {
            throw TargetRefusals.unusableName(
                    plan,
                    "the database %s is the server's own"
                            .formatted(plan.targetName().schema()));
        }
        List<String> columns = plan.output().columnNames();
        if (columns.stream()
                        .map(name -> name.toLowerCase(Locale.ROOT))
                        .distinct()
                        .count()
                < columns.size()) {
            throw TargetRefusals.unusableName(plan, "two of its columns differ only in case, which MySQL ignores");
        }
        Stream.concat(Stream.of(plan.targetName().schema(), plan.targetName().name()), columns.stream())
                .filter(name -> !PLAIN_NAME.matcher(name).matches())
                .findFirst()
                .ifPresent(name -> {
                    throw TargetRefusals.unusableName(plan, "MySQL does not allow the name " + MysqlSql.quote(name));
                });
    }
}
