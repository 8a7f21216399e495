package io.penstock.sinks.postgres.ddl;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresFeatures;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Feature;
import io.penstock.model.structure.Feature.Index;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sinks.engine.Unfit;
import io.penstock.sinks.postgres.write.MovedNames;
import io.penstock.sinks.postgres.write.PostgresConstraints;
import io.penstock.sinks.postgres.write.PostgresTable;
import io.penstock.sinks.postgres.write.PostgresTriggers;
import io.penstock.sinks.postgres.write.PostgresValueChecks;
import io.penstock.sinks.sql.database.BuildStep;
import io.penstock.sinks.sql.database.BuildStep.Kind;
import io.penstock.sinks.sql.database.BuildStep.Maker;
import io.penstock.sinks.sql.database.FeatureSql;
import io.penstock.sinks.sql.database.Translator;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Words indexes, defaults and constraints for Postgres. */
final class PostgresFeatureSql implements FeatureSql {
    /** A row whose entry is longer than about 2,700 bytes would be rejected. */
    private static final int MAX_ENTRY_BYTES = 2600;

    private static final Set<PortableType.Family> MAY_HOLD_NUL =
            Set.of(PortableType.Family.TEXT, PortableType.Family.JSON);

    private static final String OIDS =
            "SELECT coalesce(to_regclass(name)::oid, 0) FROM pg_catalog.unnest(?::text[]) WITH ORDINALITY AS given(name, n) ORDER BY n";

    private final Session session;
    private final TargetSettings settings;
    private final Prerequisites prerequisites;
    private final IndexNames names;
    private final MovedNames moved;
    private final PostgresObjectSql objects;

    PostgresFeatureSql(Session session, TargetSettings settings, Scope scope) throws SQLException {
        this.session = session;
        this.settings = settings;
        this.moved = new MovedNames(session, scope);
        this.prerequisites = new Prerequisites(session, scope, moved);
        this.names = new IndexNames(session, scope);
        this.objects = new PostgresObjectSql(session, moved, prerequisites);
    }

    @Override
    public String dialect() {
        return PostgresSql.DIALECT;
    }

    @Override
    public TableName nameOf(TablePlan table) {
        return PostgresTable.nameOf(table);
    }

    @Override
    public String quote(String name) {
        return PostgresSql.quote(name);
    }

    @Override
    public String quote(TableName table) {
        return PostgresSql.quote(table);
    }

    @Override
    public Map<Long, List<Feature>> present(List<TablePlan> tables) throws SQLException {
        return PostgresFeatures.ofTables(session, tables, PostgresTable::nameOf);
    }

    @Override
    public Feature withOurNames(TablePlan table, Feature feature) {
        return moved.in(table, feature);
    }

    @Override
    public Map<Long, String> births(List<TablePlan> tables) throws SQLException {
        Object names = tables.stream().map(this::nameOf).map(this::quote).toArray(String[]::new);
        List<String> oids = session.texts(OIDS, names);
        return IntStream.range(0, tables.size())
                .boxed()
                .collect(Collectors.toMap(place -> tables.get(place).id(), oids::get));
    }

    @Override
    public void expect(String id) {
        prerequisites.expect(id);
    }

    @Override
    public Translator translator() {
        return new PostgresTranslator(session);
    }

    @Override
    public List<BuildStep> index(Maker maker, Index wanted) throws SQLException {
        boolean own = maker.plan().isIn(dialect());
        if (!own && wanted.parts().isEmpty()) {
            return List.of(maker.leftOut(NOT_PORTABLE));
        } else if (wanted.parts().stream().mapToLong(Index.Part::maxBytes).sum() > MAX_ENTRY_BYTES) {
            return List.of(maker.leftOut("its values can be too long for an index of Postgres"));
        }
        List<BuildStep> steps = new ArrayList<>();
        String stricter = wanted.unique() ? whyStricter(maker.plan(), wanted) : null;
        Index index = stricter == null ? wanted : wanted.plain();
        if (stricter != null) {
            steps.add(maker.leftOut(wanted.uniqueness(stricter)));
        }
        // Other engines' names need be distinct only within their table.
        String name =
                names.take(maker.table(), own ? index.name() : maker.table().name() + "_" + index.name());
        boolean isConstraint = index.form() != Index.Form.BARE && index.form() != Index.Form.OFFLINE;
        if (own && isConstraint && objects.isPartitioned(maker.plan())) {
            // Its index cannot become a constraint's afterwards.
            steps.add(maker.onceLive(
                    Kind.UNIQUE_INDEX,
                    name,
                    add(maker, name, PartitionedIndex.asConstraint(index).replaceFirst("^PRIMARY KEY", "UNIQUE"))));
            return prerequisites.before(maker, index, steps);
        }
        String parts = index.parts().stream()
                .map(part -> quote(part.column()) + (part.descending() ? " DESC" : ""))
                .collect(joining(", ", "(", ")"));
        steps.add(maker.onceLive(
                index.unique() ? Kind.UNIQUE_INDEX : Kind.INDEX,
                name,
                "CREATE %sINDEX CONCURRENTLY %s ON %s %s"
                        .formatted(
                                index.unique() ? "UNIQUE " : "",
                                quote(name),
                                quote(maker.table()),
                                own ? index.sql() : parts)));
        if (isConstraint) {
            String timing = PartitionedIndex.timingOf(index);
            steps.add(maker.onceLive(
                    Kind.UNIQUE_CONSTRAINT, name, add(maker, name, "UNIQUE USING INDEX " + quote(name) + timing)));
        }
        return prerequisites.before(maker, index, steps);
    }

    @Override
    public List<BuildStep> key(Maker maker, Index wanted, Index present) throws SQLException {
        String name = names.take(maker.table(), wanted.name());
        String old = quote(new TableName(maker.table().schema(), present.name()));
        if (wanted.sql().equals(present.sql()) && wanted.form() == present.form()) {
            return name.equals(present.name())
                    ? List.of()
                    : List.of(maker.atOnce(Kind.KEY, name, "ALTER INDEX %s RENAME TO %s".formatted(old, quote(name))));
        }
        String drop = present.form() == Index.Form.BARE
                ? "DROP INDEX " + old
                : "ALTER TABLE %s DROP CONSTRAINT %s".formatted(quote(maker.table()), quote(present.name()));

        String create = wanted.form() == Index.Form.BARE
                ? "CREATE UNIQUE INDEX %s ON %s %s".formatted(quote(name), quote(maker.table()), wanted.sql())
                : add(maker, name, PartitionedIndex.asConstraint(wanted));
        return List.of(maker.atOnce(Kind.KEY, name, drop + "; " + create));
    }

    @Override
    public List<BuildStep> columnDefault(Maker maker, Feature.Default value) throws SQLException {
        String sql =
                "ALTER TABLE %s ALTER COLUMN %s %s".formatted(quote(maker.table()), quote(value.column()), value.sql());
        return prerequisites.before(maker, value, List.of(maker.atOnce(Kind.DEFAULT, value.column(), sql)));
    }

    /** A check that has been validated spares the server its scan under an exclusive lock. */
    @Override
    public List<BuildStep> notNull(Maker maker, Column column) {
        if (!maker.plan().isIn(dialect()) && PostgresValueChecks.mayGetNull(column.portable(), settings)) {
            return List.of();
        }
        String trial = PostgresConstraints.NOT_NULL_TRIAL;
        String table = quote(maker.table());
        String name = quote(column.name());
        return List.of(
                maker.onceLive(
                        Kind.SETTING,
                        "",
                        "ALTER TABLE %1$s DROP CONSTRAINT IF EXISTS %2$s, ADD CONSTRAINT %2$s CHECK (%3$s IS DISTINCT FROM NULL) NOT VALID"
                                .formatted(table, trial, name)),
                validation(maker, trial),
                maker.onceLive(
                        Kind.NOT_NULL,
                        column.name(),
                        "ALTER TABLE %1$s ALTER COLUMN %3$s SET NOT NULL; ALTER TABLE %1$s DROP CONSTRAINT %2$s"
                                .formatted(table, trial, name)));
    }

    @Override
    public List<BuildStep> check(Maker maker, Feature.Check check) throws SQLException {
        BuildStep add = maker.onceLive(Kind.CHECK, check.name(), add(maker, check.name(), check.sql() + " NOT VALID"));
        return prerequisites.before(maker, check, List.of(add, validation(maker, check.name())));
    }

    /** Even a proven foreign key is tested, since the source's own may be NOT VALID. */
    @Override
    public List<BuildStep> foreignKey(Maker maker, Feature.ForeignKey key, Reference reference) throws SQLException {
        if (objects.isPartitioned(maker.plan())) {
            // Before Postgres 18, a partitioned table takes no foreign key that is NOT VALID.
            return List.of(maker.onceLive(Kind.FOREIGN_KEY, key.name(), add(maker, key.name(), key.sql()))
                    .refutedBy(reference.orphans()));
        }
        return List.of(
                maker.onceLive(Kind.FOREIGN_KEY, key.name(), add(maker, key.name(), key.sql() + " NOT VALID"))
                        .refutedBy(reference.orphans()),
                validation(maker, key.name()));
    }

    @Override
    public List<BuildStep> other(Maker maker, Feature feature) throws SQLException {
        return objects.steps(maker, feature);
    }

    @Override
    public void requireGrants(List<BuildStep> steps) throws SQLException {
        Optional<BuildStep> key = steps.stream()
                .filter(step -> !step.table().equals(BuildStep.NO_TABLE))
                .filter(PostgresStepExecutor::actsOnWrites)
                .findFirst();
        if (key.isPresent() && !PostgresTriggers.silence(session)) {
            throw PostgresTriggers.cannotSilence(
                    session, key.get().table().toString(), "`create: full` gives it foreign keys, triggers or rules");
        }
    }

    private @Nullable String whyStricter(TablePlan table, Index index) throws SQLException {
        String locale = index.locale();
        if (locale != null && !locale.equals(session.text(PostgresFeatures.LOCALE))) {
            return "the target's database has another locale, in which more values could be equal";
        }
        boolean stripped = !table.isIn(dialect())
                && settings.remedyFor(Unfit.NUL) == Unfit.Remedy.STRIP
                && table.output().columns().stream()
                        .anyMatch(column -> index.columns().contains(column.name())
                                && MAY_HOLD_NUL.contains(column.portable().family()));
        return stripped ? "stripping NUL could make two values equal" : null;
    }

    private String add(Maker maker, String name, String definition) {
        return "ALTER TABLE %s ADD CONSTRAINT %s %s".formatted(quote(maker.table()), quote(name), definition);
    }

    private BuildStep validation(Maker maker, String name) {
        return maker.onceLive(
                Kind.VALIDATION,
                name,
                "ALTER TABLE %s VALIDATE CONSTRAINT %s".formatted(quote(maker.table()), quote(name)));
    }
}
