package io.penstock.sinks.mysql.ddl;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.Grants;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.mysql.structure.DatabaseCollation;
import io.penstock.dialects.mysql.structure.LeftOut;
import io.penstock.dialects.mysql.structure.MysqlFeatures;
import io.penstock.dialects.mysql.structure.StoredCode;
import io.penstock.dialects.mysql.structure.TablePart;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.mysql.syntax.SqlSplitter;
import io.penstock.model.codec.Digest;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Feature;
import io.penstock.model.structure.Feature.Index;
import io.penstock.model.table.Column;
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
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Words indexes, defaults and constraints for MySQL. What would lock a full table against writes is done while it is empty. */
final class MysqlFeatureSql implements FeatureSql {
    private final Session session;
    private final ColumnMapper mapper;
    private final Scope scope;
    private final Set<String> expected = new HashSet<>();
    private @Nullable MysqlCodeSql code;

    MysqlFeatureSql(Session session, ColumnMapper mapper, Scope scope) {
        this.scope = scope;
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
    public Map<Long, List<Feature>> present(List<TablePlan> tables) throws SQLException {
        return MysqlFeatures.ofTables(session, tables, MysqlTable::nameOf);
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
                .collect(joining(", ", "KEY (", ")"));
        if (index.unique() && parts.stream().anyMatch(part -> part.endsWith(")"))) {
            return List.of(
                    maker.leftOut(index.uniqueness("MySQL would compare only the beginnings of its values")),
                    addIndex(maker, index.plain(), sql));
        }
        return List.of(addIndex(maker, index, sql));
    }

    /** A column that is mapped to another type keeps the key's index that suits it. */
    @Override
    public List<BuildStep> key(Maker maker, Index wanted, Index present) throws SQLException {
        List<ColumnMapper.Mapped> mapped = mapper.map(maker.plan());
        if ((wanted.sql().equals(present.sql()) && wanted.name().equals(present.name()))
                || maker.plan().output().key().stream()
                        .anyMatch(place -> mapped.get(place).loss() != null)) {
            return List.of();
        }
        String drop = present.form() == Index.Form.PRIMARY ? "DROP PRIMARY KEY" : "DROP KEY " + quote(present.name());
        String add = wanted.form() == Index.Form.PRIMARY
                ? "PRIMARY " + wanted.sql()
                : "UNIQUE " + named(wanted, wanted.sql());
        return List.of(maker.atOnce(Kind.KEY, wanted.name(), alter(maker, drop + ", ADD " + add)));
    }

    /** The step has only the clauses. They take the place of the column's own when it is taken. */
    @Override
    public List<BuildStep> columnDefault(Maker maker, Feature.Default value) throws SQLException {
        if (value.needs().isEmpty()) {
            return List.of(maker.atOnce(Kind.DEFAULT, value.column(), value.sql()));
        }
        return List.of(
                expected.containsAll(value.dependsOn())
                        ? code().of(maker, value)
                        : maker.leftOut("its sequence is left out"));
    }

    @Override
    public void expect(String id) {
        expected.add(id);
    }

    @Override
    public List<BuildStep> other(Maker maker, Feature feature) throws SQLException {
        if (feature instanceof TablePart part) {
            return new MysqlPartSql(session, mapper).of(maker, part);
        } else if (feature instanceof StoredCode stored) {
            return List.of(code().of(maker, stored));
        } else if (feature instanceof DatabaseCollation collation) {
            return code().of(maker, collation);
        } else if (feature instanceof LeftOut lost) {
            return List.of(maker.leftOut(lost.reason()));
        }
        return FeatureSql.super.other(maker, feature);
    }

    @Override
    public List<BuildStep> notNull(Maker maker, Column column) throws SQLException {
        return MysqlTargetPlanner.mustTakeNull(session, maker.plan(), column)
                ? List.of()
                : List.of(maker.onceLive(Kind.NOT_NULL, column.name(), ""));
    }

    @Override
    public List<BuildStep> check(Maker maker, Feature.Check check) throws SQLException {
        if (MysqlConnector.isMariaDb(session) && check.columns().contains(check.name())) {
            // The check is a column's own, as for JSON, and is added to that column's definition.
            return List.of(maker.atOnce(Kind.CHECK, check.name(), check.sql()));
        }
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

    private MysqlCodeSql code() throws SQLException {
        if (code == null) {
            code = new MysqlCodeSql(session, mapper, scope);
        }
        return code;
    }

    private BuildStep addIndex(Maker maker, Index index, String definition) {
        Kind kind = index.unique() ? Kind.UNIQUE_INDEX : Kind.INDEX;
        String sql = alter(maker, (index.unique() ? "ADD UNIQUE " : "ADD ") + named(index, definition));
        return index.form() == Index.Form.OFFLINE
                ? maker.atOnce(kind, index.name(), sql)
                : maker.onceLive(kind, index.name(), sql);
    }

    private String named(Index index, String definition) {
        return definition.replaceFirst("KEY ", Matcher.quoteReplacement("KEY %s ".formatted(quote(index.name()))));
    }

    private String alter(Maker maker, String clauses) {
        return "ALTER TABLE %s %s".formatted(quote(maker.table()), clauses);
    }
}
