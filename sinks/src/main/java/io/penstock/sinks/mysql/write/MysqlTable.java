package io.penstock.sinks.mysql.write;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.JsonLiteral;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.model.error.Findings;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.table.TargetRefusals;
import io.penstock.sinks.sql.value.Conversion;
import io.penstock.sinks.sql.value.Conversions;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table of the target whose columns are known to suit its source table's.
 *
 * @param written the columns that we write: all that are delivered, but for those it generates itself
 * @param key in the order of the source's
 * @param conversions by place in a delivered row
 * @param constrained whether rows from different moments could break one of its constraints
 */
public record MysqlTable(
        TablePlan plan, List<Written> written, List<Written> key, Conversions conversions, boolean constrained) {
    /** How the names of Penstock's own tables begin. */
    public static final String OWN_PREFIX = "penstock_";

    private static final String NOT_INNODB = "it is not a plain InnoDB table";

    /**
     * One of the target's columns.
     *
     * @param place in a delivered row
     * @param exactCollation null unless it is a key whose own collation holds texts equal that the source may not. Its rows are then
     *     found by both, so that two such keys collide as they would under any unique index, and neither takes the other's place
     */
    record Written(
            Column column,
            MysqlType type,
            int place,
            Conversion conversion,
            @Nullable String exactCollation) {
        String name() {
            return MysqlSql.quote(column.name());
        }

        /** Returns what follows the column in SQL for an exact comparison. */
        String exactly() {
            return exactCollation == null ? "" : " COLLATE " + exactCollation;
        }

        /** Appends the cell to a list of keys that follows IN. */
        void appendKeyPart(StringBuilder sql, byte[] cell) {
            if (type.collation() == null) {
                appendLiteral(sql, cell);
            } else {
                type.appendInOwnCharset(sql, conversion.toTarget(cell));
            }
        }

        void appendLiteral(StringBuilder sql, byte[] cell) {
            if (cell == Row.NULL) {
                sql.append("NULL");
            } else if (type.family() == MysqlType.Family.JSON) {
                sql.append(JsonLiteral.of(cell).orElseThrow());
            } else {
                type.appendLiteral(sql, conversion.toTarget(cell));
            }
        }
    }

    /** Another engine's default schema is the target's own database. */
    public static TableName nameOf(TablePlan plan) {
        return plan.isIn(MysqlSql.DIALECT)
                ? plan.targetName()
                : plan.targetName().relativeTo(TableName.PUBLIC);
    }

    public static MysqlTable require(Session session, ColumnMapper mapper, TablePlan plan) throws SQLException {
        return find(session, mapper, plan).orElseThrow(() -> TargetRefusals.dropped(plan));
    }

    /** Returns empty if there is no such table; refuses one of the wrong shape, with all that is wrong. */
    public static Optional<MysqlTable> find(Session session, ColumnMapper mapper, TablePlan plan) throws SQLException {
        TableName name = nameOf(plan);
        MysqlCatalog.Table found = MysqlCatalog.find(session, name).orElse(null);
        if (found == null) {
            return Optional.empty();
        } else if (!found.isPlain()) {
            throw TargetRefusals.wrongShape(plan, NOT_INNODB);
        }
        Findings mismatches = new Findings();
        if (!found.isInnoDb()) {
            mismatches.problem(TargetRefusals.wrongShape(plan, NOT_INNODB));
        }
        Map<String, MysqlCatalog.Attribute> unmatched = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        MysqlCatalog.attributes(session, name)
                .forEach(attribute -> unmatched.put(attribute.column().name(), attribute));
        List<ColumnMapper.Mapped> wanted = mapper.map(plan);

        List<Written> columns = new ArrayList<>();
        IntStream.range(0, wanted.size())
                .forEach(place -> mismatches.attempt(() -> session.run(
                        "inspect " + plan.name(),
                        () -> columns.add(match(mapper, plan, place, wanted.get(place), unmatched)))));
        for (MysqlCatalog.Attribute extra : unmatched.values()) {
            if (!extra.filledIn()) {
                mismatches.problem(TargetRefusals.unfilledColumn(plan, extra.column()));
            }
        }
        List<MysqlCatalog.UniqueIndex> indexes = MysqlCatalog.uniqueIndexes(session, name);
        if (!plan.copyOnly() && !hasKey(plan, indexes)) {
            mismatches.problem(TargetRefusals.wrongShape(
                    plan,
                    "it has no primary or unique key on (%s)"
                            .formatted(MysqlSql.names(plan.output().keyColumns()))));
        }
        mismatches.throwAllProblems();

        List<Written> key = plan.output().key().stream().map(columns::get).toList();
        boolean hasChecks = MysqlCatalog.definition(session, name).stream()
                .anyMatch(part -> part.at(0).is("CONSTRAINT") && part.at(2).is("CHECK"));
        return Optional.of(new MysqlTable(
                plan,
                columns.stream()
                        .filter(column -> column.column().generation() == null)
                        .toList(),
                key,
                new Conversions(columns.stream().map(Written::conversion).toList()),
                (indexes.size() > 1 || hasChecks || isLoose(key)) && !plan.copyOnly()));
    }

    public static boolean hasKey(TablePlan plan, List<MysqlCatalog.UniqueIndex> indexes) {
        Set<String> key =
                folded(plan.output().keyColumns().stream().map(Column::name).toList());
        return indexes.stream().anyMatch(index -> folded(index.columns()).equals(key));
    }

    /** Returns whether some of the columns have a {@link Written#exactCollation}. */
    static boolean isLoose(List<Written> key) {
        return key.stream().anyMatch(column -> column.exactCollation() != null);
    }

    static String names(List<Written> columns) {
        return columns.stream().map(Written::name).collect(joining(", "));
    }

    /** Returns a condition that two relations' rows have the same key. Either one's index can serve it, under either collation. */
    String sameKey(String left, String right) {
        return key.stream()
                .map(column -> column.exactCollation() == null
                        ? "%1$s.%3$s = %2$s.%3$s".formatted(left, right, column.name())
                        : Stream.of(
                                        column.exactly(),
                                        " COLLATE " + column.type().collation())
                                .map(collate -> "%1$s.%3$s = %2$s.%3$s%4$s AND %1$s.%3$s%4$s = %2$s.%3$s"
                                        .formatted(left, right, column.name(), collate))
                                .collect(joining(" AND ")))
                .collect(joining(" AND "));
    }

    /** Returns a condition that two relations' rows are the same. A collation holds different texts equal, and a float's text leaves digits out. */
    String sameRow(String left, String right) {
        Set<MysqlType.Family> approximate = Set.of(MysqlType.Family.FLOAT, MysqlType.Family.DOUBLE);
        return written.stream()
                .map(column -> ((approximate.contains(column.type().family()) ? "%1$s.%3$s <=> %2$s.%3$s AND " : "")
                                + "CAST(%1$s.%3$s AS BINARY) <=> CAST(%2$s.%3$s AS BINARY)")
                        .formatted(left, right, column.name()))
                .collect(joining(" AND "));
    }

    private static Written match(
            ColumnMapper mapper,
            TablePlan plan,
            int place,
            ColumnMapper.Mapped wanted,
            Map<String, MysqlCatalog.Attribute> unmatched)
            throws SQLException {
        Column source = plan.output().columns().get(place);
        MysqlCatalog.Attribute attribute = unmatched.remove(source.name());
        if (attribute == null) {
            throw TargetRefusals.missingColumn(plan, source);
        }
        Column target = attribute.column();
        MysqlType type = MysqlType.of(target);
        Conversion conversion = new MysqlColumnTypes(mapper, plan).require(source, target, wanted);
        TargetRefusals.requireSameGeneration(plan, source, target);
        String exact = mapper.exactCollation();
        if (!plan.output().key().contains(place) || keepsApart(plan, source, type, exact)) {
            return new Written(target, type, place, conversion, null);
        }
        // A like engine's binary collation was chosen for keys that would collide here.
        boolean binaryAtSource = plan.isIn(MysqlSql.DIALECT)
                && String.valueOf(source.collation()).endsWith("_bin");
        if (binaryAtSource
                || type.family() != MysqlType.Family.TEXT
                || !type.charset().equals("utf8mb4")) {
            throw TargetRefusals.mergingCollation(plan, source);
        }
        return new Written(target, type, place, conversion, exact);
    }

    /** Another engine's value for an ENUM has been checked to be spelled as one of its labels. */
    private static boolean keepsApart(TablePlan plan, Column source, MysqlType type, String exactCollation) {
        String collation = type.collation();
        return collation == null
                || collation.equals(exactCollation)
                || collation.endsWith("_nopad_bin")
                || source.portable().family() == PortableType.Family.UUID
                || (plan.isIn(MysqlSql.DIALECT)
                        ? collation.equals(source.collation())
                        : type.family() == MysqlType.Family.ENUM);
    }

    private static Set<String> folded(List<String> names) {
        return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).collect(Collectors.toSet());
    }
}
