package io.penstock.sinks.mysql.write;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlPortableTypes;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.MysqlType.Family;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the types that a table's columns need on this server. */
public final class ColumnMapper {
    private static final int MAX_KEY_BYTES = 3072;
    // The server allows 65,535 to a row's VARCHARs together.
    private static final int MAX_ROW_BYTES = 56_000;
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

    private record Server(boolean mariaDb, boolean hasVectors, Map<String, Integer> charBytesByCollation) {}

    private final Session session;
    private @Nullable Server server;

    public ColumnMapper(Session session) {
        this.session = session;
    }

    /** Tells every two texts apart, trailing spaces included. */
    String exactCollation() throws SQLException {
        return server().mariaDb() ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin";
    }

    /** For the delivered columns, in order. */
    public List<Mapped> map(TablePlan plan) throws SQLException {
        List<Mapped> mapped = new ArrayList<>();
        long rowBytes = 0;
        for (int place = 0; place < plan.output().columns().size(); place++) {
            Column column = plan.output().columns().get(place);
            Mapped next =
                    plan.isIn(MysqlSql.DIALECT) ? own(column) : of(MysqlPortableTypes.holding(column.portable()), null);
            rowBytes += next.type().name().equals("varchar") ? maxBytes(next.type()) : 0;
            boolean overflows =
                    rowBytes > MAX_ROW_BYTES && next.type().name().equals("varchar") && !plan.isIn(MysqlSql.DIALECT);
            mapped.add(overflows && !plan.output().key().contains(place) ? of("longtext", null) : next);
        }
        if (!plan.isIn(MysqlSql.DIALECT)) {
            narrowKey(plan.output().key(), mapped);
        }
        return mapped;
    }

    /** The parts of a primary key. Those that are too long for an index share what room there is, as prefixes. */
    public String keyParts(List<String> names, List<MysqlType> types) throws SQLException {
        long share = keyShare(types);
        List<String> parts = new ArrayList<>();
        for (int index = 0; index < names.size(); index++) {
            MysqlType type = types.get(index);
            boolean cut = maxBytes(type) > share || type.name().matches(".*(text|blob)");
            parts.add(MysqlSql.quote(names.get(index))
                    + (cut ? "(%d)".formatted(Math.min(share, maxBytes(type)) / charBytes(type)) : ""));
        }
        return String.join(", ", parts);
    }

    /** Another engine's key may be unique only in its last bytes, so it is held whole, and a longer value is unfit. */
    private void narrowKey(List<Integer> key, List<Mapped> mapped) throws SQLException {
        long share =
                keyShare(key.stream().map(place -> mapped.get(place).type()).toList());
        for (int place : key) {
            MysqlType type = mapped.get(place).type();
            if (maxBytes(type) > share || type.family() == Family.JSON) {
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

    /** The most bytes that any one part can have, once the shorter ones have theirs. */
    private long keyShare(List<MysqlType> types) throws SQLException {
        List<Long> sizes = new ArrayList<>();
        for (MysqlType type : types) {
            sizes.add(maxBytes(type));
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

    private long maxBytes(MysqlType type) throws SQLException {
        return switch (type.family()) {
            case TEXT, BYTES, JSON -> type.blobBytes() > 0 ? type.blobBytes() : (long) type.size() * charBytes(type);
            case DECIMAL -> MAX_FIXED_BYTES;
            default -> type.family() == Family.INTEGER ? type.integerBytes() : 2 * Long.BYTES;
        };
    }

    private int charBytes(MysqlType type) throws SQLException {
        return type.collation() == null
                ? 1
                : server().charBytesByCollation().getOrDefault(type.collation(), UTF8_BYTES);
    }

    /** The source's own type, as far as MySQL and MariaDB, and their versions, have the same ones. */
    private Mapped own(Column column) throws SQLException {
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
