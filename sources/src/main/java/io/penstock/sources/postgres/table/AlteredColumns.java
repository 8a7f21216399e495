package io.penstock.sources.postgres.table;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog.Attribute;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.PostgresTypes;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.table.Alteration;
import io.penstock.model.table.Column;
import io.penstock.model.table.Renaming;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Works out, by their numbers, what has become of a plan's columns in a table that has kept its files. */
public final class AlteredColumns {
    /** Between other types, a value can print differently though its bytes stay, as from cidr to inet. */
    private static final List<Pattern> SAME_TEXT =
            List.of(Pattern.compile("text|character varying(\\(\\d+\\))?"), Pattern.compile("numeric(\\(.*\\))?"));

    // A row that is older than a column lacks it, and the relation that holds the row says what it then has there.
    private static final String STORED_DEFAULTS = """
            SELECT a.attrelid::bigint, CASE WHEN a.atthasmissing THEN array_to_string(a.attmissingval, '') END
            FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid AND c.relkind = 'r'
            WHERE a.attname = ?::text AND a.attrelid IN (SELECT ?::regclass::oid UNION SELECT relid FROM pg_partition_tree(?::regclass))
            """;

    private final Session session;
    private final TablePlan plan;
    private final List<Attribute> attributes;
    private final Set<Long> olderRelations;

    /** @param olderRelations those that held the table's rows before any of its new columns came */
    public AlteredColumns(Session session, TablePlan plan, List<Attribute> attributes, Set<Long> olderRelations) {
        this.session = session;
        this.plan = plan;
        this.attributes = attributes;
        this.olderRelations = olderRelations;
    }

    /**
     * The result is empty if the table has at most gained empty columns. It throws that the table is outdated, unless every value is
     * proven to be as it was.
     */
    public Optional<Alteration> find(PostgresTypes types) throws SQLException {
        Map<String, Column> byNumber = new HashMap<>();
        attributes.forEach(attribute -> byNumber.put(String.valueOf(attribute.number()), attribute.column()));
        Map<String, String> renames = new HashMap<>();
        List<Column> kept = new ArrayList<>();
        boolean retyped = false;
        for (Column old : plan.source().columns()) {
            String number = plan.origins().columns().get(old.name());
            Column now = number != null ? byNumber.get(number) : named(old.name());
            if (now == null || !now.name().equals(old.name())) {
                renames.put(old.name(), now == null ? Renaming.GONE : now.name());
            }
            if (now != null) {
                requireSameValues(old, now);
                kept.add(now);
                retyped |= !now.typeDigest().equals(old.typeDigest());
            }
        }
        List<Column> columns = new ArrayList<>();
        Map<String, String> fills = new HashMap<>();
        for (Attribute attribute : attributes) {
            Column column = attribute.column();
            // A new column can have held NULL for a while, whatever it allows by now.
            columns.add(kept.contains(column) ? column : column.orNull());
            if (!kept.contains(column)) {
                fillOf(column).ifPresent(fill -> fills.put(column.name(), fill));
            }
        }
        return renames.isEmpty() && fills.isEmpty() && !retyped
                ? Optional.empty()
                : Optional.of(new Alteration(
                        columns,
                        renames,
                        fills,
                        TableColumns.definitionsOf(types, attributes),
                        PostgresOrigins.ofColumns(attributes)));
    }

    /** Finds a column by name, for a plan that does not know its columns' numbers. */
    private Column named(String name) {
        return attributes.stream()
                .map(Attribute::column)
                .filter(column -> column.name().equals(name))
                .findFirst()
                .orElseThrow(() -> refusal("its columns have changed since the job started"));
    }

    private void requireSameValues(Column old, Column now) {
        boolean sameText = old.type().equals(now.type())
                || SAME_TEXT.stream()
                        .anyMatch(types -> types.matcher(old.type()).matches()
                                && types.matcher(now.type()).matches());
        if (!sameText || !Objects.equals(expressionOf(old), expressionOf(now))) {
            throw refusal("its column %s was retyped or given another expression".formatted(old.name()));
        }
    }

    private static String expressionOf(Column column) {
        Column.Generation generation = column.generation();
        return generation == null ? "" : generation.sql();
    }

    /** A partition that is newer than the column has no stored default, and no row that needs one. */
    private Optional<String> fillOf(Column column) throws SQLException {
        String table = PostgresSql.quote(plan.name());
        List<Optional<String>> values = session
                .query(
                        STORED_DEFAULTS,
                        row -> Map.entry(row.getLong(1), Optional.ofNullable(row.getString(2))),
                        column.name(),
                        table,
                        table)
                .stream()
                .filter(relation -> relation.getValue().isPresent() || olderRelations.contains(relation.getKey()))
                .map(Map.Entry::getValue)
                .distinct()
                .toList();
        if (values.size() > 1) {
            throw refusal("a column with a default was added, which its partitions do not all have");
        }
        return values.stream().flatMap(Optional::stream).findFirst();
    }

    private PenstockException refusal(String evidence) {
        return ScopeDefinition.schemaChanged(plan.name(), evidence);
    }
}
