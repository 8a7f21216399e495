package io.penstock.sinks.mysql.ddl;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.MysqlType.Family;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.model.codec.Digest;
import io.penstock.model.structure.Feature;
import io.penstock.model.structure.PortableDefault;
import io.penstock.model.structure.ReferenceRules;
import io.penstock.model.structure.ReferenceRules.Action;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.mysql.write.ColumnMapper;
import io.penstock.sinks.mysql.write.MysqlTable;
import io.penstock.sinks.sql.database.Translator;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Words another engine's defaults and foreign keys for MySQL and MariaDB. */
record MysqlTranslator(ColumnMapper mapper) implements Translator {
    private static final int MAX_NAME_CHARS = 64;
    private static final String NUMBER = "-?\\d+(\\.\\d+)?(e[-+]?\\d+)?";

    @Override
    public List<Feature> translate(TablePlan table, List<Feature.Default> defaults) throws SQLException {
        List<String> key =
                table.output().keyColumns().stream().map(Column::name).toList();
        Optional<Feature.Default> counter = defaults.stream()
                .filter(Feature.Default::counter)
                .min(Comparator.comparing(value -> !key.contains(value.column())));
        List<Feature> features = new ArrayList<>();
        for (Feature.Default value : defaults) {
            MysqlType type = typeOf(table, value.column());
            PortableDefault.Kind kind = value.portable().kind();
            features.add(
                    switch (kind) {
                        case COUNTER ->
                            type.family() == Family.INTEGER && counter.equals(Optional.of(value))
                                    ? value.worded("AUTO_INCREMENT", List.of())
                                    : new Feature.Other(
                                            value.label(), "MySQL numbers one column of a table, and only an integer");
                        case CONSTANT -> constant(table, value, type);
                        case LOCAL_TIME, UTC_TIME -> value.worded("DEFAULT " + now(kind, type), List.of());
                        case NONE, EXPRESSION ->
                            throw new IllegalArgumentException("Cannot translate " + value.label());
                    });
        }
        return features;
    }

    @Override
    public List<Feature> translate(TablePlan table, Feature.ForeignKey key, TablePlan parent) throws SQLException {
        ReferenceRules rules = key.rules();
        if (Stream.of(rules.onDelete(), rules.onUpdate())
                .anyMatch(action -> action == Action.SET_DEFAULT || action == Action.SET_SOME)) {
            return List.of(new Feature.Other(key.label(), "MySQL can only set all of its columns, and only to NULL"));
        }
        for (int index = 0; index < key.columns().size(); index++) {
            String column = key.columns().get(index);
            MysqlType own = typeOf(table, column);
            MysqlType parents = typeOf(parent, key.parentColumns().get(index));
            if (own.blobBytes() > 0 || parents.blobBytes() > 0 || !isLike(own, parents)) {
                return List.of(new Feature.Other(
                        key.label(),
                        "MySQL cannot refer from the %s %s to a %s; `types` can choose others"
                                .formatted(own.name(), column, parents.name())));
            }
        }
        String parentColumns = key.parentColumns().stream().map(MysqlSql::quote).collect(joining(", ", "(", ")"));
        List<Feature> features =
                new ArrayList<>(List.of(key.worded(nameOf(table, key), parentColumns + rules.actionsSql())));
        if (rules.deferrable()) {
            features.add(new Feature.Other("the deferral of " + key.label(), "MySQL tests each row at once"));
        }
        if (rules.matchFull() && key.columns().size() > 1) {
            features.add(new Feature.Other("MATCH FULL of " + key.label(), "MySQL ignores it"));
        }
        return features;
    }

    private static boolean isLike(MysqlType one, MysqlType other) {
        return one.family() == other.family()
                && (one.family() != Family.INTEGER
                        || (one.name().equals(other.name()) && one.unsigned() == other.unsigned()));
    }

    /** MySQL wants a name that no other table of the database uses. Most names have their table's in them already. */
    private static String nameOf(TablePlan table, Feature.ForeignKey key) {
        String owner = MysqlTable.nameOf(table).name();
        String name = key.name().toLowerCase(Locale.ROOT).contains(owner.toLowerCase(Locale.ROOT))
                ? key.name()
                : owner + "_" + key.name();
        String digest = "_" + Digest.hex(List.of(name));
        return name.length() <= MAX_NAME_CHARS ? name : name.substring(0, MAX_NAME_CHARS - digest.length()) + digest;
    }

    private static Feature constant(TablePlan table, Feature.Default value, MysqlType type) {
        PortableType.Family source = table.output()
                .columns()
                .get(table.output().columnNames().indexOf(value.column()))
                .portable()
                .family();
        String text = value.portable().text();
        if (source == PortableType.Family.BOOLEAN) {
            text = text.equals("t") ? "1" : "0";
        } else if (source == PortableType.Family.UUID && type.size() > 0 && type.size() < text.length()) {
            text = text.replace("-", "");
        }
        String literal = switch (type.family()) {
            case INTEGER, DECIMAL, YEAR, FLOAT, DOUBLE -> text.matches(NUMBER) ? text : null;
            case BIT -> text.matches("[01]+") ? "b'%s'".formatted(text) : null;
            case BYTES, GEOMETRY ->
                text.matches("(\\\\x)?[-0-9a-f]*") ? "X'%s'".formatted(text.replaceAll("\\\\x|-", "")) : null;
            case DATE, DATETIME, TIMESTAMP ->
                text.matches("\\d{4}-[-\\d :.]*(\\+00)?") ? MysqlSql.string(text.replace("+00", "")) : null;
            case TIME, TEXT, ENUM, SET, JSON, UUID, INET, UNKNOWN -> MysqlSql.string(text);
        };
        if (literal == null) {
            return new Feature.Other(value.label(), "its value is no %s in MySQL".formatted(type.name()));
        }
        // MySQL gives a TEXT, a BLOB or a JSON a default only as an expression.
        return value.worded((type.blobBytes() > 0 ? "DEFAULT (%s)" : "DEFAULT %s").formatted(literal), List.of());
    }

    private static String now(PortableDefault.Kind kind, MysqlType type) {
        String precision = "(%d)".formatted(type.size());
        boolean utc = kind == PortableDefault.Kind.UTC_TIME;
        return switch (type.family()) {
            case DATE -> utc ? "(utc_date())" : "(curdate())";
            case TIME -> "(curtime%s)".formatted(precision);
            case TIMESTAMP -> "CURRENT_TIMESTAMP" + precision;
            default -> utc ? "(utc_timestamp%s)".formatted(precision) : "CURRENT_TIMESTAMP" + precision;
        };
    }

    private MysqlType typeOf(TablePlan table, String column) throws SQLException {
        return mapper.map(table)
                .get(table.output().columnNames().indexOf(column))
                .type();
    }
}
