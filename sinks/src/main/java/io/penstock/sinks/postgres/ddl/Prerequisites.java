package io.penstock.sinks.postgres.ddl;

import static java.util.Objects.requireNonNull;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresNeeds;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Feature;
import io.penstock.model.structure.Need;
import io.penstock.sinks.postgres.write.MovedNames;
import io.penstock.sinks.sql.database.BuildStep;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Meets the needs of indexes, defaults and checks, as far as extensions and sequences can.  */
final class Prerequisites {
    private final Session session;
    private final MovedNames names;
    /** This holds the names of the objects that are created with the tables, and the ids of those that are features. */
    private final Set<String> expected;

    private @Nullable Set<String> present;

    Prerequisites(Session session, Scope scope, MovedNames names) {
        this.names = names;
        this.session = session;
        this.expected = scope.tables().stream()
                .flatMap(table ->
                        table.output().columns().stream().flatMap(column -> table.typeDefinitions(column).stream()))
                .filter(definition -> definition.createSql() != null)
                .flatMap(definition -> Stream.of(definition.name(), definition.name() + "[]"))
                .collect(Collectors.toCollection(HashSet::new));
    }

    void expect(String id) {
        expected.add(id);
    }

    /** Returns the feature's steps after those that it needs first; or why it is left out. */
    List<BuildStep> before(BuildStep.Maker maker, Feature feature, List<BuildStep> steps) throws SQLException {
        Set<String> statements = new LinkedHashSet<>();
        for (Need need : feature.needs()) {
            if (expected.contains(need.name())
                    || expected.contains(need.id())
                    || present().contains(need.kind() + " " + names.in(need.name()))) {
                continue;
            }
            String extension = need.extension();
            String createSql = need.createSql();
            if (extension != null && !session.holds(PostgresTargetPlanner.CAN_INSTALL, extension)) {
                return List.of(maker.leftOut("it needs the extension %s in the schema %s, which cannot be created there"
                        .formatted(extension, need.schema())));
            } else if (extension == null && createSql == null) {
                return List.of(maker.leftOut(
                        "it needs the %s %s, which the target lacks".formatted(need.kind(), names.in(need.name()))));
            }
            if (extension != null && session.holds("SELECT to_regnamespace(?) IS NULL", need.schema())) {
                statements.add("CREATE SCHEMA IF NOT EXISTS " + need.schema());
            }
            statements.add(
                    extension != null
                            ? "CREATE EXTENSION IF NOT EXISTS %s SCHEMA %s"
                                    .formatted(PostgresSql.quote(extension), need.schema())
                            : names.in(requireNonNull(createSql)));
        }
        return Stream.concat(
                        statements.stream().map(sql -> maker.atOnce(BuildStep.Kind.SETTING, "", sql)), steps.stream())
                .toList();
    }

    private Set<String> present() throws SQLException {
        if (present == null) {
            present = PostgresNeeds.present(session);
        }
        return present;
    }
}
