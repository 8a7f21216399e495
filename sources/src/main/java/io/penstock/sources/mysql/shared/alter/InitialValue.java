package io.penstock.sources.mysql.shared.alter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.penstock.dialects.mysql.Doubles;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.MysqlType.Family;
import io.penstock.dialects.mysql.syntax.Token;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.sources.mysql.shared.alter.SessionSettings.Repertoire;
import io.penstock.sources.mysql.shared.query.Cells;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The cell that a table's rows get for a new column. The catalog cannot tell, since the default may have changed since. Only a constant that
 * the column holds as it is written is taken: nothing here rounds, cuts or converts as a server would.
 */
public final class InitialValue {
    private static final Pattern NUMBER = Pattern.compile("[-+]?(\\d{1,65}(\\.\\d{0,30})?|\\.\\d{1,30})");
    private static final Pattern WITH_EXPONENT = Pattern.compile("[-+]?\\d{1,20}(\\.\\d{0,20})?[eE][-+]?\\d{1,2}");
    private static final Pattern MOMENT =
            Pattern.compile("([1-9]\\d{3}-\\d\\d-\\d\\d)(?: (\\d\\d:\\d\\d:\\d\\d)(?:\\.(\\d{1,6}))?)?");
    private static final Pattern CLOCK = Pattern.compile("([0-2]\\d:[0-5]\\d:[0-5]\\d)(?:\\.(\\d{1,6}))?");
    // MariaDB refuses some of the versions from 8 on.
    private static final Pattern UUID = Pattern.compile(
            "(\\p{XDigit}{8})-?(\\p{XDigit}{4})-?([0-7]\\p{XDigit}{3})-?(\\p{XDigit}{4})-?(\\p{XDigit}{12})");
    private static final DateTimeFormatter SECONDS = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

    private final MysqlType type;
    private final SessionSettings session;
    private final Tokens constant;
    // In brackets a default is an expression, which the server prints and reads again.
    private final boolean isExpression;

    private InitialValue(MysqlType type, SessionSettings session, Tokens written) {
        this.type = type;
        this.session = session;
        this.isExpression = written.at(0).is("(");
        this.constant = isExpression ? written.bracketed() : written;
    }

    /**
     * The result is empty for NULL.
     *
     * @param written what follows DEFAULT; null if the column has none
     */
    static Optional<String> of(Column column, @Nullable Tokens written, SessionSettings session, boolean mariaDb) {
        MysqlType type = MysqlType.of(column);
        if (column.nullable() && (written == null || written.shape().matches("NULL|\\( NULL \\)"))) {
            return Optional.empty();
        }
        return Optional.of((written == null ? implicit(type) : new InitialValue(type, session, written).read(mariaDb))
                .orElseThrow(() -> new Unproven("the column %s was added with values that the statement does not tell"
                        .formatted(column.name()))));
    }

    /** Returns the cell for any constant. The result is empty unless the column holds it as it is written. */
    public static Optional<String> ofConstant(Column column, Tokens written, SessionSettings session) {
        return new InitialValue(MysqlType.of(column), session, written).read(false);
    }

    /**
     * Returns the value of a NOT NULL column without a default. A zero date or an empty document is no value to most targets, and an
     * empty table gets none.
     */
    private static Optional<String> implicit(MysqlType type) {
        return switch (type.family()) {
            case INTEGER -> Optional.of("0");
            case DECIMAL -> Optional.of(BigDecimal.ZERO.setScale(type.scale()).toPlainString());
            case FLOAT, DOUBLE -> Optional.of(Doubles.shortest(0));
            case BIT -> Optional.of("0".repeat(type.size()));
            case YEAR -> Optional.of("0000");
            case TIME -> fraction(null, type).map(digits -> "00:00:00" + digits);
            case TEXT, SET -> Optional.of("");
            case ENUM -> type.labels().stream().findFirst().filter(label -> !type.isDoubtful(label));
            case BYTES -> bytes(new byte[0], type);
            case DATE, DATETIME, TIMESTAMP, JSON, GEOMETRY, UUID, INET, UNKNOWN -> Optional.empty();
        };
    }

    private Optional<String> read(boolean mariaDb) {
        if (type.blobBytes() > 0 && !isExpression && !mariaDb) {
            // Outside strict mode MySQL drops such a default with a warning.
            return Optional.empty();
        }
        return switch (type.family()) {
            case INTEGER -> integer().filter(this::fitsInteger).map(BigInteger::toString);
            case DECIMAL -> exactNumber().flatMap(this::decimal);
            case FLOAT, DOUBLE -> approximate();
            case BIT -> bits();
            case YEAR -> integer().map(BigInteger::toString).filter(year -> year.matches("19[1-9]\\d|20\\d\\d"));
            case DATE ->
                moment(ZoneOffset.UTC).filter(at -> at.endsWith(" 00:00:00")).map(at -> at.split(" ", 2)[0]);
            case DATETIME -> moment(ZoneOffset.UTC);
            // An expression is not held to the type's range.
            case TIMESTAMP ->
                Optional.ofNullable(isExpression ? null : session.zone())
                        .flatMap(this::moment)
                        .map(at -> new String(Cells.ofInstant(Row.cellOf(at)), UTF_8));
            case TIME ->
                matching(CLOCK).flatMap(time -> fraction(time.group(2), type).map(digits -> time.group(1) + digits));
            case TEXT -> text();
            case ENUM -> string().filter(this::isLabel);
            case SET -> string().filter(this::areMembers);
            case BYTES -> binaryString().flatMap(value -> bytes(value, type));
            case JSON -> string().filter(List.of("{}", "[]")::contains);
            case UUID ->
                matching(UUID).map(id -> id.replaceFirst("$1-$2-$3-$4-$5").toLowerCase(Locale.ROOT));
            case GEOMETRY, INET, UNKNOWN -> Optional.empty();
        };
    }

    private Optional<String> string() {
        String text = constant.at(0).text();
        // MariaDB keeps the default of a TEXT or a BLOB as an expression too.
        boolean survives = (isExpression || type.blobBytes() > 0)
                ? text.matches("[ -~&&[^'\\\\]]*") && session.strings() != Repertoire.NONE
                : session.strings().holds(text);
        return Optional.of(text).filter(any -> constant.shape().equals("'") && survives);
    }

    private Optional<Matcher> matching(Pattern pattern) {
        return string().map(pattern::matcher).filter(Matcher::matches);
    }

    /** ORMs write a number with quotes as often as without. */
    private Optional<String> numeral() {
        return switch (constant.shape()) {
            case "TRUE" -> Optional.of("1");
            case "FALSE" -> Optional.of("0");
            case "0", "- 0", "+ 0", ". 0", "- . 0" ->
                Optional.of(constant.all().stream().map(Token::text).collect(joining()));
            default -> string();
        };
    }

    private Optional<BigDecimal> exactNumber() {
        return numeral().filter(NUMBER.asMatchPredicate()).map(BigDecimal::new);
    }

    private Optional<BigInteger> integer() {
        return exactNumber().filter(number -> number.scale() == 0).map(BigDecimal::toBigInteger);
    }

    private boolean fitsInteger(BigInteger number) {
        int bits = Byte.SIZE * type.integerBytes();
        return type.unsigned() ? number.signum() >= 0 && number.bitLength() <= bits : number.bitLength() < bits;
    }

    private Optional<String> decimal(BigDecimal number) {
        return Optional.of(number)
                .filter(any -> number.stripTrailingZeros().scale() <= type.scale())
                .map(any -> number.setScale(type.scale()))
                .filter(scaled -> scaled.precision() <= type.size() && (scaled.signum() >= 0 || !type.unsigned()))
                .map(BigDecimal::toPlainString);
    }

    /** A type with digits in brackets rounds to them, and the sign of a zero depends on how it is written. */
    private Optional<String> approximate() {
        return numeral()
                .filter(NUMBER.asMatchPredicate().or(WITH_EXPONENT.asMatchPredicate()))
                .map(Double::parseDouble)
                .filter(number -> !number.equals(-0.0) && (number >= 0 || !type.unsigned()))
                .filter(number -> type.size() == 0
                        || (number == Math.rint(number) && Math.abs(number) < Math.pow(10, type.size() - type.scale())))
                .map(number -> type.family() == Family.FLOAT ? (double) number.floatValue() : number)
                .filter(Double::isFinite)
                .map(Doubles::shortest);
    }

    /** In quotes, a digit would stand for the bits of its character. */
    private Optional<String> bits() {
        Optional<BigInteger> number = constant.shape().equals("B '")
                ? Optional.of(new BigInteger("0" + constant.at(1).text(), 2))
                : integer().filter(any -> !constant.shape().equals("'"));
        return number.filter(value -> value.signum() >= 0 && value.bitLength() <= type.size())
                .map(value -> value.setBit(type.size()).toString(2).substring(1));
    }

    /** Returns the moment in UTC. */
    private Optional<String> moment(ZoneOffset zone) {
        try {
            return matching(MOMENT).flatMap(moment -> {
                LocalDateTime local = LocalDateTime.parse(
                        moment.group(1) + "T" + (moment.group(2) == null ? "00:00:00" : moment.group(2)));
                return fraction(moment.group(3), type)
                        .map(digits -> SECONDS.format(local.minusSeconds(zone.getTotalSeconds())) + digits);
            });
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }

    /** Returns the fraction with its point, and as many digits as the type has. The result is empty if it would be rounded. */
    private static Optional<String> fraction(@Nullable String written, MysqlType type) {
        String digits = written == null ? "" : written.replaceFirst("0+$", "");
        return digits.length() > type.size()
                ? Optional.empty()
                : Optional.of(type.size() == 0 ? "" : "." + digits + "0".repeat(type.size() - digits.length()));
    }

    private Optional<String> text() {
        long most = type.blobBytes() > 0 ? type.blobBytes() / 4 : type.size();
        return string().filter(text -> Repertoire.of(type.charset()).holds(text))
                .filter(text -> text.codePointCount(0, text.length()) <= most)
                .map(text -> type.name().equals("char") ? text.replaceFirst(" +\\z", "") : text);
    }

    /** The server takes the first label that the collation holds equal, and outside strict mode there can be several. */
    private boolean isLabel(String text) {
        int place = type.labels().indexOf(text);
        return place >= 0
                && !type.isDoubtful(text)
                && (session.strict()
                        || type.labels().subList(0, place).stream()
                                .allMatch(earlier ->
                                        Repertoire.ASCII.holds(earlier + text) && !earlier.equalsIgnoreCase(text)));
    }

    private boolean areMembers(String text) {
        List<String> members = List.of(text.split(",", -1));
        return text.isEmpty()
                || (members.stream().allMatch(member -> !member.isEmpty() && isLabel(member))
                        && type.labels().stream()
                                .filter(members::contains)
                                .toList()
                                .equals(members));
    }

    private Optional<byte[]> binaryString() {
        return constant.shape().equals("X '")
                ? Optional.of(HexFormat.of().parseHex(constant.at(1).text()))
                : string().filter(Repertoire.ASCII::holds).map(text -> text.getBytes(UTF_8));
    }

    private static Optional<String> bytes(byte[] value, MysqlType type) {
        return type.name().equals("vector") || value.length > Math.max(type.size(), type.blobBytes())
                ? Optional.empty()
                : Optional.of(new String(
                        Cells.ofBytes(type.name().equals("binary") ? Arrays.copyOf(value, type.size()) : value),
                        UTF_8));
    }
}
