package io.penstock.sources.mysql.shared.alter;

import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.dialects.mysql.MysqlType.Family;
import io.penstock.dialects.mysql.syntax.Token;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.table.Column;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A column as ADD, MODIFY or CHANGE define it. What a definition leaves out is not kept from before, but is the default. Any word that is
 * not known to leave the values alone is refused, such as AUTO_INCREMENT, PRIMARY KEY or AS.
 */
final class ColumnDefinition {
    private static final Set<Family> COLLATED = Set.of(Family.TEXT, Family.ENUM, Family.SET);

    private final String name;
    private Tokens rest;
    private final String typeName;
    private final List<Tokens> typeArguments;
    private boolean unsigned;
    private boolean zeroFill;
    private boolean binary;
    private boolean invisible;
    private boolean first;
    private @Nullable String charset;
    private @Nullable String collation;
    private @Nullable Boolean nullable;
    private @Nullable Tokens defaultValue;
    private @Nullable String after;

    /** The tokens begin with the column's name. */
    ColumnDefinition(Tokens tokens) {
        this.name = tokens.at(0).text();
        this.rest = tokens.from(1);
        this.typeName = next().text() + (rest.at(0).is("PRECISION", "VARYING") ? " " + next().text() : "");
        this.typeArguments = rest.at(0).is("(") ? brackets().split(",") : List.of();
        while (rest.size() > 0) {
            readAttribute();
        }
    }

    String name() {
        return name;
    }

    boolean isFirst() {
        return first;
    }

    /** Returns null unless the definition names the column that it follows. */
    @Nullable
    String after() {
        return after;
    }

    /** Returns null if the definition has no DEFAULT. */
    @Nullable
    Tokens defaultValue() {
        return defaultValue;
    }

    /** Returns the column as the catalog describes it after the statement. */
    Column column(SessionSettings session, TableDefaults defaults) {
        String type = TypeSpelling.of(typeName, typeArguments, unsigned || zeroFill, zeroFill, defaults);
        Family family = MysqlType.parse(type, "utf8mb4_bin").family();
        if (family == Family.TIMESTAMP && nullable == null && !session.explicitTimestamps() && !defaultsToNull()) {
            throw new Unproven(
                    "its column %s was defined as a TIMESTAMP that may have become NOT NULL".formatted(name));
        }
        Column column = MysqlCatalog.column(
                name,
                type,
                COLLATED.contains(family) ? collation(defaults) : null,
                nullable == null || nullable,
                invisible,
                null);
        MysqlType read = MysqlType.of(column);
        if (read.family() == Family.UNKNOWN
                || (family == Family.TEXT && read.charset().equals("binary"))) {
            throw new Unproven("its column %s was given the type %s".formatted(name, type));
        }
        return column;
    }

    private boolean defaultsToNull() {
        return defaultValue != null && defaultValue.shape().equals("NULL");
    }

    private String collation(TableDefaults defaults) {
        if (typeName.equalsIgnoreCase("json")) {
            return "utf8mb4_bin";
        } else if (collation != null) {
            return collation;
        }
        String usual = charset == null ? defaults.tableCollation() : defaults.defaultCollationOf(charset);
        return binary ? usual.replaceFirst("_.*", "_bin") : usual;
    }

    private void readAttribute() {
        Token word = next();
        switch (word.kind() == Token.Kind.WORD ? word.text().toUpperCase(Locale.ROOT) : "") {
            case "SIGNED", "VISIBLE", "ENFORCED" -> {}
            case "UNSIGNED" -> unsigned = true;
            case "ZEROFILL" -> zeroFill = true;
            case "BINARY" -> binary = true;
            case "INVISIBLE" -> invisible = true;
            case "CHARACTER", "CHARSET" -> {
                rest = rest.skipping("SET");
                charset = charsetName();
            }
            case "COLLATE" -> collation = charsetName();
            case "NULL" -> nullable = true;
            case "NOT" -> {
                if (next().is("NULL")) {
                    nullable = false;
                }
            }
            case "DEFAULT" -> defaultValue = value();
            case "ON" -> {
                next();
                value();
            }
            case "COMMENT", "SRID", "COLUMN_FORMAT", "STORAGE" -> next();
            case "UNIQUE" -> rest = rest.from(rest.at(0).is("KEY") ? 1 : 0);
            case "CONSTRAINT" -> rest = rest.from(rest.at(0).is("CHECK", "REFERENCES") ? 0 : 1);
            case "CHECK" -> brackets();
            case "REFERENCES" -> skipReference();
            case "FIRST" -> first = true;
            case "AFTER" -> after = next().text();
            default -> throw new Unproven("its column %s was defined with %s".formatted(name, word.text()));
        }
    }

    /** A reference that cascades is refused with the whole statement. */
    private void skipReference() {
        rest = rest.from(rest.tableNameSize());
        if (rest.at(0).is("(")) {
            brackets();
        }
        rest = rest.skipping("ON", "DELETE", "UPDATE", "RESTRICT", "NO", "ACTION");
    }

    private String charsetName() {
        return next().text().toLowerCase(Locale.ROOT).replaceFirst("^utf8(?=_|$)", "utf8mb3");
    }

    /** Reads a constant with its sign or its prefix, a function's call, or anything in brackets. */
    private Tokens value() {
        Tokens start = rest;
        rest = rest.skipping("-", "+", ".");
        boolean isWord = !rest.at(0).is("(") && next().kind() == Token.Kind.WORD;
        if (rest.at(0).is("(")) {
            brackets();
        } else if (isWord && rest.at(0).kind() == Token.Kind.STRING) {
            next();
        }
        return start.slice(0, start.size() - rest.size());
    }

    private Tokens brackets() {
        Tokens inner = rest.bracketed();
        rest = rest.from(inner.size() + 2);
        return inner;
    }

    private Token next() {
        Token token = rest.at(0);
        rest = rest.from(1);
        return token;
    }
}
