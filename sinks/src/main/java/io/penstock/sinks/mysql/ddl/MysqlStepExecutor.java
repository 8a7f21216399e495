package io.penstock.sinks.mysql.ddl;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.dialects.mysql.structure.MysqlFeatures;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Feature;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sinks.mysql.write.ColumnMapper;
import io.penstock.sinks.mysql.write.MysqlTable;
import io.penstock.sinks.mysql.write.MysqlWriterSessions;
import io.penstock.sinks.sql.database.BuildStep;
import io.penstock.sinks.sql.database.BuildStep.Kind;
import io.penstock.sinks.sql.database.FeatureSql;
import io.penstock.sinks.sql.database.StepExecutor;
import io.penstock.sinks.sql.database.WriterNames;
import io.penstock.sinks.sql.table.TargetRefusals;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Builds by ALTER TABLE, which is atomic, and lets a writer go on for the kinds of step that wait for the rows. */
public final class MysqlStepExecutor implements StepExecutor {

    /** These errors say that there is no such database, table, key or column, routine, trigger, event or view. */
    private static final Set<Integer> MISSING = Set.of(1049, 1051, 1091, 1146, 1305, 1360, 1539, 4092);

    private final Session session;
    private final TargetSettings settings;
    private final ColumnMapper mapper;

    public MysqlStepExecutor(Session session, TargetSettings settings, ColumnMapper mapper) {
        this.settings = settings;

        this.session = session;
        this.mapper = mapper;
    }

    @Override
    public FeatureSql sql(Scope scope) {
        return new MysqlFeatureSql(session, mapper, scope);
    }

    @Override
    public boolean ddlCommits() {
        return true;
    }

    @Override
    public boolean isAtWork(String writer) throws SQLException {
        return new MysqlWriterSessions(session).areAtWork(WriterNames.onServer(settings, writer));
    }

    @Override
    public boolean indexesForeignKeys() {
        return true;
    }

    @Override
    public boolean isDone(BuildStep step) throws SQLException {
        return (step.kind().isIndex() || step.kind() == Kind.CHECK || step.kind() == Kind.FOREIGN_KEY)
                && has(step.kind(), step.table(), step.name());
    }

    /** An index needs its table to itself at the end too. Giving up then loses the work, but to wait would hold up every reader. */
    @Override
    public void prepareFor(BuildStep step) throws SQLException {
        session.execute("SET lock_wait_timeout = 2");
    }

    @Override
    public void execute(BuildStep step) throws SQLException {
        PartAlterer parts = new PartAlterer(session, step.table());
        switch (step.kind()) {
            case DEFAULT, NOT_NULL, COLUMN_COMMENT -> executeTogether(List.of(step));
            case CHECK -> session.execute(statement(step, List.of()));
            case GENERATION -> parts.generate(step.name(), step.sql());
            case TABLE_OPTIONS -> parts.setOptions(step.sql());
            case PARTITIONING -> parts.partition(Partitions.of(step.sql()));
            case PARTITION_ROOM -> parts.makeRoom(Partitions.of(step.sql()));
            case OBJECT -> new CodeRunner(session).run(step.table(), step.sql());
            default -> session.execute(step.sql());
        }
    }

    @Override
    public void executeTogether(List<BuildStep> steps) throws SQLException {
        session.execute(modify(steps, List.of()));
    }

    /** With the checks on, the server would copy the table to add a foreign key. */
    @Override
    public String statement(BuildStep step, List<BuildStep> earlier) throws SQLException {
        return switch (step.kind()) {
            case DEFAULT, NOT_NULL -> modify(List.of(step), earlier);
            // A column's own check is only a clause.
            case CHECK -> step.sql().startsWith("CHECK") ? modify(List.of(step), earlier) : step.sql();
            case FOREIGN_KEY -> "SET foreign_key_checks = 0; %s; SET foreign_key_checks = 1".formatted(step.sql());
            default -> step.sql();
        };
    }

    private static MysqlColumnSql changed(MysqlColumnSql column, BuildStep step) {
        return switch (step.kind()) {
            case NOT_NULL -> column.withNullable(false);
            case COLUMN_COMMENT -> column.withComment(step.sql());
            case CHECK -> column.withCheck(step.sql());
            default -> column.withValues(step.sql());
        };
    }

    private String modify(List<BuildStep> steps, List<BuildStep> earlier) throws SQLException {
        TableName table = steps.get(0).table();
        Map<String, MysqlColumnSql> columns = MysqlColumnSql.read(session, table);
        earlier.stream()
                .filter(step -> step.kind() == Kind.NOT_NULL || step.kind() == Kind.DEFAULT)
                .forEach(step -> columns.computeIfPresent(step.name(), (name, column) -> changed(column, step)));
        List<String> clauses = new ArrayList<>();
        for (BuildStep step : steps) {
            clauses.add(
                    changed(MysqlColumnSql.require(columns, step.name()), step).modify());
            if (Tokens.of(step.sql()).has("AUTO_INCREMENT") && !leadsIndex(table, step.name())) {
                clauses.add("ADD KEY penstock_counter (%s)".formatted(MysqlSql.quote(step.name())));
            }
        }
        return alter(table, String.join(", ", clauses));
    }

    @Override
    public Optional<String> dropSql(Kind kind, TableName table, String name) throws SQLException {
        PartAlterer parts = new PartAlterer(session, table);
        return switch (kind) {
            case DEFAULT -> modified(table, name, column -> column.withValues(""));
            case NOT_NULL -> modified(table, name, column -> column.withNullable(true));
            case COLUMN_COMMENT -> modified(table, name, column -> column.withComment(""));
            case GENERATION -> parts.plainSql(name);
            case TABLE_OPTIONS -> parts.resetOptions(name);
            case PARTITIONING ->
                parts.partitions()
                        .filter(held -> held.scheme().equals(name))
                        .map(held -> alter(table, "REMOVE PARTITIONING"));
            case PARTITION_ROOM -> Optional.empty();
            default -> {
                String word = kind.isIndex() ? "KEY" : kind == Kind.FOREIGN_KEY ? "FOREIGN KEY" : "CONSTRAINT";
                if (has(kind, table, name)) {
                    yield Optional.of(alter(table, "DROP %s %s".formatted(word, MysqlSql.quote(name))));
                }
                yield kind == Kind.CHECK ? modified(table, name, column -> column.withCheck("")) : Optional.empty();
            }
        };
    }

    /** Returns empty if the column is missing, or is so already. */
    private Optional<String> modified(TableName table, String name, UnaryOperator<MysqlColumnSql> change)
            throws SQLException {
        return Optional.ofNullable(MysqlColumnSql.read(session, table).get(name))
                .filter(column -> !change.apply(column).equals(column))
                .map(column -> alter(table, change.apply(column).modify()));
    }

    @Override
    public Optional<String> renameSql(BuildStep step, String from) {
        return Optional.of(alter(
                        step.table(),
                        "RENAME KEY %s TO %s".formatted(MysqlSql.quote(from), MysqlSql.quote(step.name()))))
                .filter(any -> step.kind().isIndex());
    }

    /** The server lets no view stand in the way, and drops a column from its indexes. */
    @Override
    public Optional<PenstockException> obstacle(TablePlan plan, String column, @Nullable Column retyped)
            throws SQLException {
        List<String> labels = new ArrayList<>();
        List<String> statements = new ArrayList<>();
        for (Feature feature : MysqlFeatures.ofTables(session, List.of(plan), MysqlTable::nameOf)
                .getOrDefault(plan.id(), List.of())) {
            Optional<String> drop = Optional.empty();
            if (!feature.columns().contains(column)) {
                continue;
            } else if (feature instanceof Feature.Index index && retyped != null) {
                drop = dropSql(Kind.INDEX, MysqlTable.nameOf(plan), index.name());
            } else if (feature instanceof Feature.Check check) {
                drop = dropSql(Kind.CHECK, MysqlTable.nameOf(plan), check.name());
            } else if (feature instanceof Feature.ForeignKey key) {
                drop = dropSql(Kind.FOREIGN_KEY, MysqlTable.nameOf(plan), key.name());
            }
            // A foreign key is listed after the index that it needs, and must go first.
            drop.ifPresent(sql -> {
                labels.add(feature.label());
                statements.add(0, sql + ";");
            });
        }
        return labels.isEmpty()
                ? Optional.empty()
                : Optional.of(TargetRefusals.inTheWay(plan, column, retyped, labels, String.join(" ", statements)));
    }

    /** Nothing is ever half made. */
    @Override
    public void undo(Kind kind, TableName table, String name) {}

    @Override
    public boolean isAboutMissing(SQLException failure) {
        return MISSING.contains(failure.getErrorCode());
    }

    @Override
    public String describe(BuildStep step, SQLException failure) {
        boolean readsNoRow = step.kind() == Kind.DEFAULT
                || step.kind() == Kind.OBJECT
                || step.kind() == Kind.TABLE_OPTIONS
                || step.kind() == Kind.PARTITION_ROOM
                || step.kind() == Kind.FOREIGN_KEY
                || MysqlErrors.isAboutNames(failure);
        return "the target said: " + (readsNoRow ? MysqlErrors.serverWords(failure) : MysqlErrors.describe(failure));
    }

    private boolean has(Kind kind, TableName table, String name) throws SQLException {
        String word = kind.isIndex() ? "KEY" : "CONSTRAINT";
        return MysqlCatalog.find(session, table).isPresent()
                && MysqlCatalog.definition(session, table).stream()
                        .anyMatch(part -> part.at(part.find(word) + 1).text().equalsIgnoreCase(name));
    }

    /** The server numbers only a column with which an index begins. */
    private boolean leadsIndex(TableName table, String column) throws SQLException {
        return MysqlCatalog.definition(session, table).stream()
                .anyMatch(part -> part.slice(0, 2).has("KEY")
                        && part.bracketed().at(0).text().equalsIgnoreCase(column));
    }

    private static String alter(TableName table, String clauses) {
        return "ALTER TABLE %s %s".formatted(MysqlSql.quote(table), clauses);
    }
}
