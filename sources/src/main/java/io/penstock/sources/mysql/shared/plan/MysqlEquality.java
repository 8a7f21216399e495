package io.penstock.sources.mysql.shared.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.MysqlType.Family;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.model.table.Column;
import io.penstock.model.table.Link.Form;
import io.penstock.model.table.Link.Pair;
import io.penstock.model.table.Link.Side;
import io.penstock.model.table.Link.Wrapper;
import io.penstock.sources.engine.common.Refusals;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Says how two columns are compared, so that two values get the same bytes exactly when the source holds them equal. */
public final class MysqlEquality {
    private static final Set<Family> NUMBERS = Set.of(Family.INTEGER, Family.DECIMAL);
    private static final Set<Family> TEXTS = Set.of(Family.TEXT, Family.ENUM);

    /** Within one type and size, equal values of these families are spelled alike. */
    private static final Set<Family> SPELLED_ALIKE = Set.of(
            Family.BIT,
            Family.YEAR,
            Family.DATE,
            Family.DATETIME,
            Family.TIMESTAMP,
            Family.TIME,
            Family.UUID,
            Family.INET);

    /** Each of these holds every character of those after it, and of the character sets that are not here. */
    private static final List<String> WIDEST_FIRST =
            List.of("utf8mb4", "utf16", "utf16le", "utf32", "gb18030", "utf8mb3", "ucs2");

    /** Under these collations the server's weights disagree with its own comparison. */
    private static final Pattern WITH_WRONG_WEIGHTS =
            Pattern.compile("(big5|gb18030)_chinese_.*|tis620_thai_.*|euckr_korean_.*");

    /** Binary collations of the character sets in which each character has one code. */
    private static final Pattern BYTEWISE = Pattern.compile("(utf\\w+|ucs2|ascii|latin1)_bin");

    private static final Wrapper HEX = new Wrapper("hex(", ")");

    private MysqlEquality() {}

    /** The rule is the same whichever way round it is asked. Columns that cannot be compared exactly are refused. */
    public static Pair pair(Session session, Column from, Column to) throws SQLException {
        MysqlType one = MysqlType.of(from);
        MysqlType other = MysqlType.of(to);
        if (NUMBERS.contains(one.family()) && NUMBERS.contains(other.family())) {
            boolean whole = one.family() == Family.INTEGER && other.family() == Family.INTEGER;
            return new Pair(new Side(from), new Side(to), whole ? Form.BYTES : Form.NUMBER);
        }
        if ((one.family() == Family.BYTES && other.family() == Family.BYTES)
                || (SPELLED_ALIKE.contains(one.family())
                        && one.name().equals(other.name())
                        && one.size() == other.size())) {
            return new Pair(new Side(from), new Side(to), Form.BYTES);
        }
        if (!isString(one) || !isString(other)) {
            throw Refusals.incomparable(from, to, Refusals.INEXACT_TYPES);
        }
        return one.charset().equals("binary") || other.charset().equals("binary")
                ? new Pair(asBytes(from), asBytes(to), Form.BYTES)
                : ofTexts(session, from, to);
    }

    private static boolean isString(MysqlType type) {
        return TEXTS.contains(type.family()) || type.family() == Family.BYTES;
    }

    private static Side asBytes(Column column) {
        boolean already = MysqlType.of(column).family() == Family.BYTES;
        return new Side(column, already ? Wrapper.NONE : new Wrapper("CAST(", " AS BINARY)"), HEX);
    }

    private static Pair ofTexts(Session session, Column from, Column to) throws SQLException {
        String collation = commonCollation(from, to);
        if (WITH_WRONG_WEIGHTS.matcher(collation).matches()) {
            throw Refusals.incomparable(
                    from,
                    to,
                    "the source cannot say which values are equal under %s. Give the columns a binary collation or one of utf8mb4, or join others."
                            .formatted(collation));
        }
        Wrapper converted = new Wrapper("CONVERT(", " USING %s) COLLATE %s".formatted(charsetOf(collation), collation));
        Wrapper one = collation.equals(from.collation()) ? Wrapper.NONE : converted;
        Wrapper other = collation.equals(to.collation()) ? Wrapper.NONE : converted;
        boolean pads = session.holds("SELECT %s = %s".formatted(converted.around("'a'"), converted.around("'a '")));
        if (BYTEWISE.matcher(collation).matches()) {
            return new Pair(new Side(from, one, null), new Side(to, other, null), pads ? Form.PADDED : Form.BYTES);
        }
        Wrapper weights = weights(session, collation, converted.around("' '"), pads);
        // The weights of a long text are several times as long.
        boolean isLong = MysqlType.of(from).blobBytes() > 0 || MysqlType.of(to).blobBytes() > 0;
        Wrapper digest = isLong ? new Wrapper("sha2(", ", 256)") : Wrapper.NONE;
        return new Pair(
                new Side(
                        from, one, Wrapper.of(value -> digest.around(weights.around(one.around(asText(from, value)))))),
                new Side(
                        to, other, Wrapper.of(value -> digest.around(weights.around(other.around(asText(to, value)))))),
                Form.BYTES);
    }

    /** MySQL weighs an ENUM by its number, and not by its label. */
    private static String asText(Column column, String value) {
        return MysqlType.of(column).family() == Family.ENUM ? "concat(" + value + ")" : value;
    }

    /**
     * Chooses as the server does: the wider character set, and within one the binary collation. Where it would refuse to choose, one
     * that tells case or accents apart is taken, and then the first by name.
     */
    private static String commonCollation(Column from, Column to) {
        String one = requireNonNull(from.collation());
        String other = requireNonNull(to.collation());
        if (!charsetOf(one).equals(charsetOf(other)) && narrowness(one) == narrowness(other)) {
            throw Refusals.incomparable(
                    from,
                    to,
                    "neither %s nor %s has all of the other's characters. Give the columns one character set, or join others."
                            .formatted(charsetOf(one), charsetOf(other)));
        }
        Comparator<String> preferred = Comparator.comparingInt(MysqlEquality::narrowness)
                .thenComparing(name -> !name.endsWith("_bin"))
                .thenComparing(name -> !name.contains("_cs"))
                .thenComparing(name -> !name.contains("_as_"))
                .thenComparing(Comparator.naturalOrder());
        return preferred.compare(one, other) <= 0 ? one : other;
    }

    private static int narrowness(String collation) {
        String charset = charsetOf(collation);
        return WIDEST_FIRST.contains(charset)
                ? WIDEST_FIRST.indexOf(charset)
                : WIDEST_FIRST.size() + (charset.equals("ascii") || charset.equals("swe7") ? 1 : 0);
    }

    private static String charsetOf(String collation) {
        return collation.replaceFirst("_.*", "");
    }

    /**
     * A collation that pads ignores whatever weighs as a space at the end, such as a no-break space. MariaDB compares each
     * level of a collation by itself, and pads those after the first even under NO PAD.
     */
    private static Wrapper weights(Session session, String collation, String space, boolean pads) throws SQLException {
        boolean hasLevels =
                MysqlConnector.isMariaDb(session) && (collation.contains("_uca") || collation.endsWith("_w2"));
        List<Wrapper> levels = new ArrayList<>();
        Set<String> spaces = new HashSet<>();
        for (String level : hasLevels ? List.of(" LEVEL 1", " LEVEL 2", " LEVEL 3") : List.of("")) {
            Wrapper weight = new Wrapper(pads ? "weight_string(rtrim(" : "weight_string((", ")" + level + ")");
            String ofSpace = session.text("SELECT hex(weight_string(%s%s))".formatted(space, level));
            Wrapper trimmed = pads || !levels.isEmpty()
                    ? new Wrapper("trim(TRAILING X'%s' FROM ".formatted(ofSpace), ")")
                    : Wrapper.NONE;
            // For a level that the collation lacks, the server gives another or nothing.
            if (!ofSpace.isEmpty() && spaces.add(ofSpace)) {
                levels.add(Wrapper.of(value -> HEX.around(trimmed.around(weight.around(value)))));
            }
        }
        return levels.size() == 1
                ? levels.get(0)
                : Wrapper.of(value ->
                        levels.stream().map(level -> level.around(value)).collect(joining(", '-', ", "concat(", ")")));
    }
}
