package io.penstock.sinks.mysql.write;

import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.MysqlType.Family;
import java.util.Collections;
import java.util.Set;
import java.util.UUID;

/** Which types hold every value of another. Even in strict mode the server rounds fractions and cuts spaces without a word. */
final class Widening {
    private static final int UTF8_BYTES = 4;
    private static final Set<Family> READS_AS_TEXT =
            Set.of(Family.ENUM, Family.SET, Family.JSON, Family.UUID, Family.INET);

    private Widening() {}

    static boolean holds(MysqlType target, MysqlType wanted) {
        if (target.family() != wanted.family()) {
            return READS_AS_TEXT.contains(wanted.family()) && target.name().equals("longtext") && takesAnyText(target);
        }
        boolean keepsSign = !target.unsigned() || wanted.unsigned();
        return switch (target.family()) {
            case INTEGER ->
                keepsSign
                        && target.integerBytes()
                                >= wanted.integerBytes() + (wanted.unsigned() && !target.unsigned() ? 1 : 0);
            case DECIMAL ->
                keepsSign
                        && target.scale() >= wanted.scale()
                        && target.size() - target.scale() >= wanted.size() - wanted.scale();
            case FLOAT, DOUBLE ->
                keepsSign
                        && (target.size() == 0 || (target.size() == wanted.size() && target.scale() == wanted.scale()));
            case DATETIME, TIMESTAMP, TIME -> target.size() >= wanted.size();
            case BIT -> target.size() == wanted.size();
            case TEXT, BYTES ->
                isAsLong(target, wanted) && (target.charset().equals(wanted.charset()) || takesAnyText(target));
            case ENUM -> target.labels().containsAll(wanted.labels());
            case SET -> Collections.indexOfSubList(target.labels(), wanted.labels()) >= 0;
            case GEOMETRY ->
                target.name().equals("geometry")
                        || target.name()
                                .replace("etry", "")
                                .equals(wanted.name().replace("etry", ""));
            case INET -> target.name().equals(wanted.name());
            case YEAR, DATE, JSON, UUID -> true;
            case UNKNOWN -> false;
        };
    }

    private static boolean takesAnyText(MysqlType type) {
        return type.charset().equals("utf8mb4");
    }

    /** CHAR drops trailing spaces, and BINARY adds zeros. */
    private static boolean isAsLong(MysqlType target, MysqlType wanted) {
        if (target.name().equals("binary") || target.name().equals("vector")) {
            return target.name().equals(wanted.name()) && target.size() == wanted.size();
        } else if (target.blobBytes() == 0) {
            return wanted.blobBytes() == 0
                    && target.size() >= wanted.size()
                    && (!target.name().equals("char") || wanted.name().equals("char"));
        }
        long wantedBytes = wanted.blobBytes() == 0 ? (long) UTF8_BYTES * wanted.size() : wanted.blobBytes();
        boolean grows = wanted.blobBytes() > 0 && !target.charset().equals(wanted.charset());
        return target.name().startsWith("long") || target.blobBytes() >= wantedBytes * (grows ? UTF8_BYTES : 1);
    }
}
