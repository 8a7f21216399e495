package io.penstock.sinks.mysql.write;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlPortableTypes;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.MysqlType.Family;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.model.error.Findings;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.sql.table.TargetRefusals;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the types that a table's columns need on this server. */
public final class ColumnMapper {
    private static final int MAX_KEY_BYTES = 3072;
    private static final int MAX_FIXED_BYTES = 32;
    private static final int UTF8_BYTES = 4;
    private static final String COLLATIONS = """
            SELECT %s, maxlen FROM information_schema.collation_character_set_applicability JOIN information_schema.character_sets USING (character_set_name)
            """;

    /**
     * A column's type on the target.
     *
     * @param sql without its collation
     * @param loss what the source's column has and this lacks, though no value changes
     */
    public record Mapped(
            String sql, MysqlType type, @Nullable String loss) {
        public String definition() {
            return sql + type.collationClause();
        }
    }

    private record Server(
            boolean mariaDb, boolean hasVectors, long pageBytes, Map<String, Integer> charBytesByCollation) {
        int charBytes(MysqlType type) {
            return type.collation() == null ? 1 : charBytesByCollation.getOrDefault(type.collation(), UTF8_BYTES);
        }

        long maxBytes(MysqlType type) {
            return switch (type.family()) {
                case TEXT, BYTES, JSON ->
                    type.blobBytes() > 0 ? type.blobBytes() : (long) type.size() * charBytes(type);
                case DECIMAL -> MAX_FIXED_BYTES;
                default -> type.family() == Family.INTEGER ? type.integerBytes() : 2 * Long.BYTES;
            };
        }
    }

    private final Session session;
    private final Map<String, ChosenType> chosenByText = new HashMap<>();
    private @Nullable Server server;

    public ColumnMapper(Session session) {
        this.session = session;
    }

    /** Returns a collation that tells every two texts apart, trailing spaces included. */
    String exactCollation() throws SQLException {
        return server().mariaDb() ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin";
    }

    public boolean hasCollation(String collation) throws SQLException {
        return server().charBytesByCollation().containsKey(collation);
    }

    /** Maps the delivered columns, in order. */
    public List<Mapped> map(TablePlan plan) throws SQLException {
        List<Mapped> mapped = mapEach(plan);
        Set<Integer> key = Set.copyOf(plan.output().key());
        for (Map.Entry<Integer, String> change : room().changes(
                        mapped.stream().map(Mapped::type).toList(),
                        key,
                        place -> mayGiveWay(
                                plan,
                                plan.output().columns().get(place),
                                mapped.get(place).type()))
                .entrySet()) {
            mapped.set(change.getKey(), of(change.getValue(), "its length, for which the row has no room"));
        }
        return mapped;
    }

    /**
     * Maps a table that gains a column, or in which one gets another type. It goes by the table as it is, which can have columns that the source has
     * dropped. Returns the type of that column, and of every other that must give way, by their names here.
     */
    public Map<String, Mapped> fitIn(TablePlan plan, Column source, List<Column> present) throws SQLException {
        List<Column> others = present.stream()
                .filter(column -> !column.name().equalsIgnoreCase(source.name()))
                .toList();
        Mapped wanted = mapEach(plan).get(plan.output().columns().indexOf(source));
        List<String> names = Stream.concat(others.stream().map(Column::name), Stream.of(source.name()))
                .toList();
        List<MysqlType> types = Stream.concat(others.stream().map(MysqlType::of), Stream.of(wanted.type()))
                .toList();
        Set<Integer> key = plan.output().keyColumns().stream()
                .map(column -> names.indexOf(column.name()))
                .collect(Collectors.toSet());
        String exact = exactCollation();
        IntPredicate changeable = place -> exact.equals(types.get(place).collation())
                && plan.output().columns().stream()
                        .anyMatch(column ->
                                column.name().equals(names.get(place)) && mayGiveWay(plan, column, types.get(place)));

        Map<String, Mapped> result = new LinkedHashMap<>(Map.of(source.name(), wanted));
        for (Map.Entry<Integer, String> change :
                room().changes(types, key, changeable).entrySet()) {
            result.put(names.get(change.getKey()), of(change.getValue(), null));
        }
        return result;
    }

    /** Returns empty unless {@code types} names the column. */
    Optional<ChosenType> chosen(TablePlan plan, Column source) throws SQLException {
        String typed = plan.onTarget().types().get(source.name());
        if (typed == null || chosenByText.containsKey(typed)) {
            return Optional.ofNullable(typed).map(chosenByText::get);
        }
        try {
            ChosenType chosen = ChosenType.read(session, typed)
                    .orElseThrow(
                            () -> TargetRefusals.notAType(plan, source, "the target has no such type for a column"));
            chosenByText.put(
                    typed,
                    chosen.sql().equals("json") && server().mariaDb()
                            ? new ChosenType("longtext", null, null)
                            : chosen);
        } catch (SQLException e) {
            if (MysqlErrors.isPassing(e) || MysqlErrors.isDenied(e)) {
                throw e;
            }
            throw TargetRefusals.notAType(plan, source, "the target said: " + MysqlErrors.serverWords(e));
        }
        return Optional.ofNullable(chosenByText.get(typed));
    }

    /** Refuses all the chosen types that are wrong together. */
    private List<Mapped> mapEach(TablePlan plan) throws SQLException {
        List<Mapped> mapped = new ArrayList<>();
        Findings mistakes = new Findings();
        for (Column column : plan.output().columns()) {
            mistakes.attempt(
                    () -> session.run("choose the types of " + plan.name(), () -> mapped.add(map(plan, column))));
        }
        mistakes.throwAllProblems();
        if (!plan.isIn(MysqlSql.DIALECT)) {
            narrowKey(plan, mapped);
        }
        return mapped;
    }

    private Mapped map(TablePlan plan, Column column) throws SQLException {
        Mapped usual = plan.isIn(MysqlSql.DIALECT) ? own(column) : of(holding(plan, column.portable()), null);
        ChosenType chosen = chosen(plan, column).orElse(null);
        if (chosen == null) {
            return usual;
        }
        MysqlType type = MysqlType.parse(chosen.sql(), collationOf(chosen, usual));
        if (new MysqlColumnTypes(this, plan).conversion(column, type).isEmpty()) {
            throw TargetRefusals.unsuitableChoice(plan, column);
        }
        return new Mapped(chosen.sql(), type, null);
    }

    /** An application in another zone would misread an instant that a DATETIME holds in UTC. */
    private static String holding(TablePlan plan, PortableType type) {
        return type.family() == PortableType.Family.INSTANT && plan.onTarget().timeZone() != null
                ? "timestamp(%d)".formatted(type.size())
                : MysqlPortableTypes.holding(type);
    }

    /** Returns the collation that the user has named, or else the one that the column would have had. */
    private @Nullable String collationOf(ChosenType chosen, Mapped usual) throws SQLException {
        Family family = MysqlType.parse(chosen.sql(), exactCollation()).family();
        if (family != Family.TEXT && family != Family.ENUM && family != Family.SET) {
            return null;
        } else if (chosen.collation() != null) {
            return chosen.collation();
        } else if (chosen.charset() != null) {
            String exact = exactCollationOf(chosen.charset());
            return exact.startsWith(chosen.charset() + "_") ? exact : chosen.charset() + "_bin";
        }
        return Objects.requireNonNullElse(usual.type().collation(), exactCollation());
    }

    /** A like engine's table holds its rows as it is. */
    private static boolean mayGiveWay(TablePlan plan, Column source, MysqlType type) {
        return !plan.isIn(MysqlSql.DIALECT)
                && type.name().equals("varchar")
                && !plan.onTarget().types().containsKey(source.name());
    }

    private RowRoom room() throws SQLException {
        return new RowRoom(server().pageBytes(), server()::maxBytes);
    }

    /** Returns the parts of a primary key. Those that are too long for an index share what room there is, as prefixes. */
    public String keyParts(List<String> names, List<MysqlType> types) throws SQLException {
        long share = keyShare(types);
        List<String> parts = new ArrayList<>();
        for (int index = 0; index < names.size(); index++) {
            MysqlType type = types.get(index);
            boolean cut = server().maxBytes(type) > share || type.name().matches(".*(text|blob)");
            parts.add(MysqlSql.quote(names.get(index))
                    + (cut
                            ? "(%d)".formatted(Math.min(share, server().maxBytes(type)) / server().charBytes(type))
                            : ""));
        }
        return String.join(", ", parts);
    }

    /** Another engine's key may be unique only in its last bytes, so it is held whole, and a longer value is unfit. */
    private void narrowKey(TablePlan plan, List<Mapped> mapped) throws SQLException {
        List<Integer> key = plan.output().key();
        long share =
                keyShare(key.stream().map(place -> mapped.get(place).type()).toList());
        for (int place : key) {
            MysqlType type = mapped.get(place).type();
            if ((server().maxBytes(type) > share || type.family() == Family.JSON)
                    && !plan.onTarget()
                            .types()
                            .containsKey(plan.output().columnNames().get(place))) {
                mapped.set(
                        place,
                        of(
                                type.family() == Family.BYTES
                                        ? "varbinary(%d)".formatted(share)
                                        : "varchar(%d)".formatted(share / UTF8_BYTES),
                                null));
            }
        }
    }

    /** Returns the most bytes that any one part can have, once the shorter ones have theirs. */
    private long keyShare(List<MysqlType> types) throws SQLException {
        List<Long> sizes = new ArrayList<>();
        for (MysqlType type : types) {
            sizes.add(server().maxBytes(type));
        }
        sizes.sort(null);
        long room = MAX_KEY_BYTES;
        for (int index = 0; index < sizes.size(); index++) {
            if (sizes.get(index) > room / (sizes.size() - index)) {
                return room / (sizes.size() - index);
            }
            room -= sizes.get(index);
        }
        return MAX_KEY_BYTES;
    }

    /** Returns the source's own type, as far as MySQL and MariaDB, and their versions, have the same ones. */
    Mapped own(Column column) throws SQLException {
        MysqlType type = MysqlType.of(column);
        String sql = column.type();
        if (type.hasDoubtfulLabels()) {
            return of("longtext", "its labels, which the source's catalog does not show exactly");
        } else if ((type.family() == Family.UUID || type.family() == Family.INET) && !server().mariaDb()) {
            return of("varchar(39)", "the type " + sql);
        } else if (type.name().equals("vector") && !server().hasVectors()) {
            return of("longblob", "the type " + sql);
        } else if (type.family() == Family.JSON || type.family() == Family.GEOMETRY) {
            return of(sql.replace("geomcollection", "geometrycollection"), null);
        }
        sql = type.labels().isEmpty() ? sql.replaceFirst(" /\\*.*", "") : sql;
        return type.collation() == null || server().charBytesByCollation().containsKey(type.collation())
                ? new Mapped(sql, type, null)
                : new Mapped(
                        sql,
                        MysqlType.parse(sql, exactCollationOf(type.charset())),
                        "the collation " + type.collation());
    }

    private String exactCollationOf(String charset) throws SQLException {
        return Stream.of("_0900_bin", "_nopad_bin")
                .map(suffix -> charset + suffix)
                .filter(server().charBytesByCollation()::containsKey)
                .findFirst()
                .orElse(exactCollation());
    }

    /** MariaDB's JSON is text, with a check that refuses deep documents. */
    private Mapped of(String wanted, @Nullable String loss) throws SQLException {
        String sql = wanted.equals("json") && server().mariaDb() ? "longtext" : wanted;
        return new Mapped(
                sql,
                MysqlType.parse(sql, MysqlType.parse(sql, null).family() == Family.TEXT ? exactCollation() : null),
                loss);
    }

    private Server server() throws SQLException {
        if (server == null) {
            boolean mariaDb = MysqlConnector.isMariaDb(session);
            server = new Server(
                    mariaDb,
                    !mariaDb && session.connection().getMetaData().getDatabaseMajorVersion() >= 9,
                    session.queryOne("SELECT @@innodb_page_size", row -> row.getLong(1)),
                    session
                            .query(
                                    COLLATIONS.formatted(mariaDb ? "full_collation_name" : "collation_name"),
                                    row -> Map.entry(row.getString(1), row.getInt(2)))
                            .stream()
                            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
        }
        return server;
    }
}
