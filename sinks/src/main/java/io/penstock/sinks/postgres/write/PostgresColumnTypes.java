package io.penstock.sinks.postgres.write;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog;
import io.penstock.dialects.postgres.PostgresSql;
import io.penstock.dialects.postgres.SearchPath;
import io.penstock.dialects.postgres.connect.PostgresErrors;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.PortableType.Family;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.table.TargetRefusals;
import io.penstock.sinks.sql.value.AddressType;
import io.penstock.sinks.sql.value.BitsType;
import io.penstock.sinks.sql.value.BooleanType;
import io.penstock.sinks.sql.value.BytesType;
import io.penstock.sinks.sql.value.Conversion;
import io.penstock.sinks.sql.value.DateType;
import io.penstock.sinks.sql.value.FloatType;
import io.penstock.sinks.sql.value.JsonType;
import io.penstock.sinks.sql.value.LabelType;
import io.penstock.sinks.sql.value.NumberType;
import io.penstock.sinks.sql.value.TargetType;
import io.penstock.sinks.sql.value.TextType;
import io.penstock.sinks.sql.value.TimeType;
import io.penstock.sinks.sql.value.UuidType;
import io.penstock.sinks.sql.value.ValueCheck;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decides which types a table's columns may have here, and how the source's values get into them. */
public record PostgresColumnTypes(Session session, TablePlan plan) {
    private static final List<String> INTEGERS = List.of("smallint", "integer", "bigint");
    private static final Pattern VARCHAR = Pattern.compile("character varying\\((\\d+)\\)");
    private static final Pattern MODIFIER = Pattern.compile("\\((\\d{1,9})(?:,(-?\\d{1,9}))?\\)");
    private static final int MICROSECOND_DIGITS = 6;
    private static final String CITEXT = "citext";
    private static final String UNDER_DOMAINS = """
            WITH RECURSIVE under(type, modifier, depth) AS (
                SELECT to_regtype(?)::oid, -1, 0
                UNION ALL SELECT typbasetype, typtypmod, depth + 1 FROM under JOIN pg_type ON oid = type AND typtype = 'd')
            SELECT CASE WHEN t.typname = 'citext' AND t.typtype = 'b' THEN 'citext' ELSE format_type(type, modifier) END,
                t.typtype = 'e', ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = type)
            FROM under JOIN pg_type t ON t.oid = type ORDER BY depth DESC LIMIT 1
            """;

    /** @param labels null unless it is an enum */
    private record BaseType(String sql, @Nullable List<String> labels) {}

    /** Returns empty unless {@code types} names the column. Refuses a type that is not for its values. */
    public Optional<String> chosen(Column source) throws SQLException {
        String typed = plan.onTarget().types().get(source.name());
        if (typed == null) {
            return Optional.empty();
        }
        String type;
        try {
            type = TypeName.read(session, typed)
                    .orElseThrow(
                            () -> TargetRefusals.notAType(plan, source, "the target has no such type for a column"));
        } catch (SQLException e) {
            if (PostgresErrors.isPassing(e)) {
                throw e;
            }
            throw TargetRefusals.notAType(plan, source, "the target said: " + PostgresErrors.serverWords(e));
        }
        if (conversion(source, type).isEmpty()) {
            throw TargetRefusals.unsuitableChoice(plan, source);
        }
        return Optional.of(type);
    }

    /** Returns whether the target's column can stay as it is. */
    public boolean accepts(Column source, Column target) throws SQLException {
        return chosen(source).orElse(target.type()).equals(target.type())
                && conversion(source, target.type()).isPresent();
    }

    /** Refuses a column that cannot stay as it is. */
    Conversion require(Column source, Column target) throws SQLException {
        String chosen = chosen(source).orElse(target.type());
        if (!chosen.equals(target.type())) {
            throw TargetRefusals.notAsChosen(plan, source, target.type(), chosen);
        }
        return conversion(source, target.type())
                .orElseThrow(() -> TargetRefusals.unsuitableColumn(
                        plan, source, target.type(), PostgresTable.typeFor(plan, source)));
    }

    /** Between two Postgres servers, a narrower type of the same kind is more likely a missed migration than a choice. */
    private Optional<Conversion> conversion(Column source, String type) throws SQLException {
        boolean own = plan.isIn(PostgresSql.DIALECT);
        if (own && canHold(type, new LocalTypes(session, plan).typeOf(source))) {
            return Optional.of(Conversion.NONE);
        }
        boolean isChosen = plan.onTarget().types().containsKey(source.name());
        boolean isKey = plan.output().keyColumns().contains(source);
        BaseType base = baseOf(type);
        if (isKey && base.sql().equals(CITEXT)) {
            return Optional.empty();
        }
        if (base.sql().startsWith("timestamp")) {
            TargetRefusals.requireSameZone(plan, source, base.sql().endsWith(" with time zone"));
        }
        // Two domains are of one kind, whatever their names. One that the source has replaced must not be kept.
        boolean areOwnTypes =
                base.labels() == null && type.contains(".") && source.type().contains(".");
        return describe(base, own, isChosen)
                .from(source, isKey)
                .filter(conversion -> !own
                        || isChosen
                        || conversion.check() == null
                        || !(kindOf(type).equals(kindOf(source.type())) || areOwnTypes));
    }

    /** Only the server's own types are printed without a schema. */
    private BaseType baseOf(String type) throws SQLException {
        return !type.contains(".")
                ? new BaseType(type, null)
                : SearchPath.ours(
                        session,
                        () -> session.queryOne(
                                UNDER_DOMAINS,
                                row -> new BaseType(
                                        row.getString(1),
                                        row.getBoolean(2)
                                                ? List.of((String[])
                                                        row.getArray(3).getArray())
                                                : null),
                                type));
    }

    private static TargetType describe(BaseType base, boolean own, boolean isChosen) {
        if (base.labels() != null) {
            return new LabelType(base.labels(), false);
        }
        Matcher modifier = MODIFIER.matcher(base.sql());
        boolean limited = modifier.find();
        int size = limited ? Integer.parseInt(modifier.group(1)) : 0;
        int fraction = limited ? size : MICROSECOND_DIGITS;
        ValueCheck characters = own ? null : PostgresValueChecks.TEXT;
        ValueCheck calendar = own ? null : PostgresValueChecks.CALENDAR;
        String name = PostgresCatalog.withoutModifier(base.sql());
        return switch (name) {
            case "boolean" -> new BooleanType();
            case "smallint" -> NumberType.integer(Short.SIZE, true);
            case "integer" -> NumberType.integer(Integer.SIZE, true);
            case "bigint" -> NumberType.integer(Long.SIZE, true);
            case "numeric" ->
                limited
                        ? NumberType.decimal(size, Integer.parseInt(modifier.group(2)), true, true)
                        : NumberType.UNBOUNDED;
            case "real" -> new FloatType(Family.FLOAT, false);
            case "double precision" -> new FloatType(Family.DOUBLE, false);
            case "text", "character varying", "character", CITEXT ->
                new TextType(
                        limited ? size : TextType.NO_LIMIT,
                        TextType.NO_LIMIT,
                        name.equals("character"),
                        characters,
                        isChosen || !limited);
            case "bytea" -> BytesType.UNBOUNDED;
            case "bit" -> new BitsType(size);
            case "date" -> new DateType(PortableType.of(Family.DATE), calendar);
            case "timestamp without time zone", "timestamp with time zone" ->
                new DateType(PortableType.of(Family.TIMESTAMP, fraction), calendar);
            case "time without time zone" -> TimeType.ofDay(fraction);
            case "interval", "interval second", "interval day to second" -> TimeType.unbounded(fraction);
            case "json" -> new JsonType(true, null);
            case "jsonb" -> new JsonType(false, PostgresValueChecks.JSONB);
            case "uuid" -> new UuidType();
            case "inet" -> AddressType.IP;
            case "macaddr" -> AddressType.MAC;
            default -> TargetType.UNKNOWN;
        };
    }

    private static String kindOf(String type) {
        String name = PostgresCatalog.withoutModifier(type);
        return switch (name) {
            case "smallint", "integer", "bigint" -> "numeric";
            case "real" -> "double precision";
            case "character varying", "character" -> "text";
            default -> name;
        };
    }

    /** Accepts only what can never round, cut or reject a value. What a name stands for is left to {@link TypeComparison}. */
    private static boolean canHold(String target, String source) {
        Matcher targetLength = VARCHAR.matcher(target);
        Matcher sourceLength = VARCHAR.matcher(source);
        if (targetLength.matches() && sourceLength.matches()) {
            return Integer.parseInt(targetLength.group(1)) >= Integer.parseInt(sourceLength.group(1));
        }
        return target.equals(source)
                || target.equals("text")
                || target.equals("character varying")
                || target.equals(PostgresCatalog.withoutModifier(source))
                || (INTEGERS.contains(source) && INTEGERS.indexOf(target) > INTEGERS.indexOf(source));
    }
}
