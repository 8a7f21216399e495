package io.penstock.dialects.tls;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** The values of {@code sslmode}, from the weakest to the strongest. */
public enum TlsMode {
    DISABLE("disable", "DISABLED"),
    PREFER("prefer", "PREFERRED"),
    REQUIRE("require", "REQUIRED"),
    VERIFY_CA("verify-ca", "VERIFY_CA"),
    VERIFY_FULL("verify-full", "VERIFY_IDENTITY");

    private final String text;
    private final String mysqlName;

    TlsMode(String text, String mysqlName) {
        this.text = text;
        this.mysqlName = mysqlName;
    }

    /** Takes Postgres's and MySQL's spellings, in any case. */
    public static Optional<TlsMode> named(String name) {
        String lower = name.toLowerCase(Locale.ROOT);
        return lower.equals("allow")
                ? Optional.of(PREFER)
                : Arrays.stream(values())
                        .filter(mode -> mode.text.equals(lower) || mode.mysqlName.equalsIgnoreCase(name))
                        .findFirst();
    }

    public String mysqlName() {
        return mysqlName;
    }

    public boolean isAtLeast(TlsMode other) {
        return compareTo(other) >= 0;
    }

    public boolean verifies() {
        return isAtLeast(VERIFY_CA);
    }

    /** Spells the mode as a URL and Postgres do. */
    @Override
    public String toString() {
        return text;
    }
}
