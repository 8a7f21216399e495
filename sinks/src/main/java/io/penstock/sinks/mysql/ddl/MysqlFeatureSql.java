package io.penstock.sinks.mysql.ddl;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.Grants;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.mysql.syntax.SqlSplitter;
import io.penstock.model.codec.Digest;
import io.penstock.model.structure.Feature;
import io.penstock.model.structure.Feature.Index;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.mysql.write.ColumnMapper;
import io.penstock.sinks.mysql.write.MysqlTable;
import io.penstock.sinks.sql.database.BuildStep;
import io.penstock.sinks.sql.database.BuildStep.Kind;
import io.penstock.sinks.sql.database.BuildStep.Maker;
import io.penstock.sinks.sql.database.FeatureSql;
import io.penstock.sinks.sql.database.Translator;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Words indexes, defaults and constraints for MySQL. What would lock a full table against writes is done while it is empty. */
final class MysqlFeatureSql implements FeatureSql {
    private final Session session;
    private final ColumnMapper mapper;

    MysqlFeatureSql(Session session, ColumnMapper mapper) {
        this.session = session;
        this.mapper = mapper;
    }

    @Override
    public String dialect() {
        return MysqlSql.DIALECT;
    }

    @Override
    public TableName nameOf(TablePlan table) {
        return MysqlTable.nameOf(table);
    }

    @Override
    public String quote(String name) {
        return MysqlSql.quote(name);
    }

    @Override
    public String quote(TableName table) {
        return MysqlSql.quote(table);
    }

    @Override
    public boolean exists(TablePlan table) throws SQLException {
        return MysqlCatalog.find(session, nameOf(table)).isPresent();
    }

    @Override
    public Translator translator() {
        return new MysqlTranslator(mapper);
    }

    @Override
    public List<BuildStep> index(Maker maker, Index index) throws SQLException {
        List<String> delivered = maker.plan().output().columnNames();
        List<ColumnMapper.Mapped> mapped = mapper.map(maker.plan());
        if (maker.plan().isIn(dialect())
                && index.columns().stream()
                        .allMatch(
                                column -> mapped.get(delivered.indexOf(column)).loss() == null)) {
            return List.of(addIndex(maker, index, index.sql()));
        }
        List<MysqlType> types = index.partColumns().stream()
                .map(column -> mapped.get(delivered.indexOf(column)).type())
                .toList();
        if (types.isEmpty()) {
            return List.of(maker.leftOut(NOT_PORTABLE));
        } else if (types.stream().anyMatch(type -> type.family() == MysqlType.Family.JSON)) {
            return List.of(maker.leftOut("MySQL cannot index JSON"));
        }
        List<String> parts = SqlSplitter.split(mapper.keyParts(index.partColumns(), types), ", ");
        String sql = IntStream.range(0, parts.size())
                .mapToObj(at -> parts.get(at) + (index.parts().get(at).descending() ? " DESC" : ""))
                .collect(joining(", ", "KEY " + quote(index.name()) + " (", ")"));
        if (index.unique() && parts.stream().anyMatch(part -> part.endsWith(")"))) {
            return List.of(
                    maker.leftOut(index.uniqueness("MySQL would compare only the beginnings of its values")),
                    addIndex(maker, index.plain(), sql));
        }
        return List.of(addIndex(maker, index, sql));
    }

    /** The constants share a statement. Any other could be refused, as between MySQL and MariaDB, and has its own. */
    @Override
    public List<BuildStep> defaults(Maker maker, List<Feature.Default> defaults) throws SQLException {
        TablePlan plan = maker.plan();
        List<ColumnMapper.Mapped> mapped = mapper.map(plan);
        List<BuildStep> steps = new ArrayList<>();
        List<String> constants = new ArrayList<>();
        for (Feature.Default value : defaults) {
            int place = plan.output().columnNames().indexOf(value.column());
            String clause = "MODIFY %s %s"
                    .formatted(MysqlTargetPlanner.columnSql(session, plan, place, mapped.get(place)), value.sql());
            if (value.counter() && plan.output().key().indexOf(place) != 0) {
                // The server wants an index that begins with it.
                clause += ", ADD KEY penstock_counter (%s)".formatted(quote(value.column()));
            }
            if (value.counter()
                    || value.sql().startsWith("DEFAULT (")
                    || mapped.get(place).type().blobBytes() > 0) {
                steps.add(maker.labelled(value.label()).atOnce(Kind.SETTING, "", alter(maker, clause)));
            } else {
                constants.add(clause);
            }
        }
        if (!constants.isEmpty()) {
            steps.add(maker.atOnce(Kind.SETTING, "", alter(maker, String.join(", ", constants))));
        }
        return steps;
    }

    @Override
    public List<BuildStep> check(Maker maker, Feature.Check check) throws SQLException {
        // MariaDB names a check within its table, often after a column or a number; MySQL within its database.
        boolean clashes = !MysqlConnector.isMariaDb(session)
                && (check.name().matches("CONSTRAINT_\\d+") || check.columns().contains(check.name()));
        String name = clashes ? "check_" + Digest.hex(List.of(maker.table().name(), check.name())) : check.name();
        return List.of(maker.atOnce(
                Kind.CHECK, name, alter(maker, "ADD CONSTRAINT %s %s".formatted(quote(name), check.sql()))));
    }

    /** Our sessions do not check foreign keys, so the server adds it without a look at the rows. */
    @Override
    public List<BuildStep> foreignKey(Maker maker, Feature.ForeignKey key, Reference reference) {
        BuildStep step = maker.onceLive(
                Kind.FOREIGN_KEY,
                key.name(),
                alter(
                        maker,
                        "ADD CONSTRAINT %s FOREIGN KEY (%s) REFERENCES %s %s"
                                .formatted(
                                        quote(key.name()),
                                        key.columns().stream().map(this::quote).collect(joining(", ")),
                                        quote(reference
                                                .parent()
                                                .qualified(session.endpoint().database())),
                                        key.sql())));
        return List.of(reference.proven() ? step : step.refutedBy(reference.orphans()));
    }

    @Override
    public void requireGrants(List<BuildStep> steps) throws SQLException {
        Grants grants = Grants.of(session);
        boolean refers = steps.stream().anyMatch(step -> step.kind() == Kind.FOREIGN_KEY);
        List<String> privileges =
                refers && !MysqlConnector.isMariaDb(session) ? List.of("ALTER", "REFERENCES") : List.of("ALTER");
        steps.forEach(step -> MysqlTargetPlanner.requireGrants(session, grants, step.table(), privileges));
    }

    private BuildStep addIndex(Maker maker, Index index, String definition) {
        Kind kind = index.unique() ? Kind.UNIQUE_INDEX : Kind.INDEX;
        String sql = alter(maker, (index.unique() ? "ADD UNIQUE " : "ADD ") + definition);
        return index.form() == Index.Form.OFFLINE
                ? maker.atOnce(kind, index.name(), sql)
                : maker.onceLive(kind, index.name(), sql);
    }

    private String alter(Maker maker, String clauses) {
        return "ALTER TABLE %s %s".formatted(quote(maker.table()), clauses);
    }
}
