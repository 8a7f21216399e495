package io.penstock.sinks.mysql.write;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.JsonLiteral;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.table.TargetRefusals;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * A table of the target that is known to hold whatever its source table can.
 *
 * @param written the columns that we write: all that are delivered, but for those it generates itself
 * @param key in the order of the source's
 * @param constrained whether rows from different moments could break one of its constraints
 */
public record MysqlTable(TablePlan plan, List<Written> written, List<Written> key, boolean constrained) {
    /** How the names of Penstock's own tables begin. */
    public static final String OWN_PREFIX = "penstock_";

    /**
     * One of the target's columns.
     *
     * @param place in a delivered row
     */
    record Written(Column column, MysqlType type, int place, PortableType source) {
        String name() {
            return MysqlSql.quote(column.name());
        }

        /** For a list of keys that follows IN. */
        void appendKeyPart(StringBuilder sql, byte[] cell) {
            if (type.collation() == null) {
                appendLiteral(sql, cell);
            } else {
                type.appendInOwnCharset(sql, cell);
            }
        }

        void appendLiteral(StringBuilder sql, byte[] cell) {
            if (cell == Row.NULL) {
                sql.append("NULL");
            } else if (source.family() == PortableType.Family.BOOLEAN) {
                sql.append(cell[0] == 't' ? '1' : '0');
            } else if (type.family() == MysqlType.Family.JSON) {
                sql.append(JsonLiteral.of(cell).orElseThrow());
            } else {
                type.appendLiteral(sql, cell);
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

    /** Empty if there is no such table; refuses one of the wrong shape. */
    public static Optional<MysqlTable> find(Session session, ColumnMapper mapper, TablePlan plan) throws SQLException {
        TableName name = nameOf(plan);
        MysqlCatalog.Table found = MysqlCatalog.find(session, name).orElse(null);
        if (found == null) {
            return Optional.empty();
        } else if (!found.isPlain() || !found.isInnoDb()) {
            throw TargetRefusals.wrongShape(plan, "it is not a plain InnoDB table");
        }
        Map<String, MysqlCatalog.Attribute> unmatched = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        MysqlCatalog.attributes(session, name)
                .forEach(attribute -> unmatched.put(attribute.column().name(), attribute));
        List<ColumnMapper.Mapped> wanted = mapper.map(plan);
        List<Written> columns = new ArrayList<>();
        for (int place = 0; place < wanted.size(); place++) {
            columns.add(match(plan, place, wanted.get(place), unmatched));
        }
        for (MysqlCatalog.Attribute extra : unmatched.values()) {
            if (!extra.filledIn()) {
                throw TargetRefusals.unfilledColumn(plan, extra.column());
            }
        }
        List<Written> key = plan.output().key().stream().map(columns::get).toList();
        List<MysqlCatalog.UniqueIndex> indexes = MysqlCatalog.uniqueIndexes(session, name);
        requireKey(plan, key, indexes, mapper.exactCollation());
        boolean hasChecks = MysqlCatalog.definition(session, name).stream()
                .anyMatch(part -> part.at(0).is("CONSTRAINT") && part.at(2).is("CHECK"));
        return Optional.of(new MysqlTable(
                plan,
                columns.stream()
                        .filter(column -> column.column().generation() == null)
                        .toList(),
                key,
                (indexes.size() > 1 || hasChecks) && !plan.copyOnly()));
    }

    /** None if there is no such table. */
    static List<String> columnNames(Session session, TableName table) throws SQLException {
        return MysqlCatalog.attributes(session, table).stream()
                .map(attribute -> attribute.column().name())
                .toList();
    }

    static String names(List<Written> columns) {
        return columns.stream().map(Written::name).collect(joining(", "));
    }

    /** A condition that two relations' rows have the same key. */
    String sameKey(String left, String right) {
        return key.stream()
                .map(column -> "%1$s.%3$s = %2$s.%3$s".formatted(left, right, column.name()))
                .collect(joining(" AND "));
    }

    /** A condition that two relations' rows are the same. A collation holds different texts equal, and a float's text leaves digits out. */
    String sameRow(String left, String right) {
        Set<MysqlType.Family> approximate = Set.of(MysqlType.Family.FLOAT, MysqlType.Family.DOUBLE);
        return written.stream()
                .map(column -> ((approximate.contains(column.type().family()) ? "%1$s.%3$s <=> %2$s.%3$s AND " : "")
                                + "CAST(%1$s.%3$s AS BINARY) <=> CAST(%2$s.%3$s AS BINARY)")
                        .formatted(left, right, column.name()))
                .collect(joining(" AND "));
    }

    private static Written match(
            TablePlan plan, int place, ColumnMapper.Mapped wanted, Map<String, MysqlCatalog.Attribute> unmatched) {
        Column source = plan.output().columns().get(place);
        MysqlCatalog.Attribute attribute = unmatched.remove(source.name());
        if (attribute == null) {
            throw TargetRefusals.missingColumn(plan, source);
        }
        Column target = attribute.column();
        MysqlType type = MysqlType.of(target);
        if (!holds(plan, source, target, wanted)) {
            throw TargetRefusals.narrowerColumn(
                    plan, source, target.type() + type.collationClause(), wanted.definition());
        }
        TargetRefusals.requireSameGeneration(plan, source, target);
        return new Written(target, type, place, source.portable());
    }

    public static boolean holds(TablePlan plan, Column source, Column target, ColumnMapper.Mapped wanted) {
        MysqlType type = MysqlType.of(target);
        boolean asAtSource = plan.isIn(MysqlSql.DIALECT)
                && target.type().equals(source.type())
                && type.charset().equals(MysqlType.of(source).charset());
        return asAtSource || Widening.holds(type, wanted.type());
    }

    private static void requireKey(
            TablePlan plan, List<Written> key, List<MysqlCatalog.UniqueIndex> indexes, String exactCollation) {
        for (Written column : key) {
            String collation = column.type().collation();
            Column source = plan.output().columns().get(column.place());
            boolean keepsApart = collation == null
                    || collation.equals(exactCollation)
                    || collation.endsWith("_nopad_bin")
                    || source.portable().family() == PortableType.Family.UUID
                    || (plan.isIn(MysqlSql.DIALECT) && collation.equals(source.collation()));
            if (!keepsApart) {
                throw TargetRefusals.mergingCollation(plan, source);
            }
        }
        Set<String> names = key.stream().map(column -> column.column().name()).collect(Collectors.toSet());
        if (!plan.copyOnly()
                && indexes.stream()
                        .noneMatch(index -> Set.copyOf(index.columns()).equals(names))) {
            throw TargetRefusals.wrongShape(plan, "it has no primary or unique key on (%s)".formatted(names(key)));
        }
    }
}
