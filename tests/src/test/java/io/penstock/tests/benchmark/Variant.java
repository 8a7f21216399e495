package io.penstock.tests.benchmark;

import java.time.Duration;
import java.util.Locale;

/** The standard workload, and each way in which another differs from it. */
enum Variant {
    STANDARD("region = 'EU'"),
    UNFILTERED(Variant.EVERY_ROW),
    SINGLE_ROW("region = 'EU'"),
    ONE_TRANSACTION("region = 'EU'"),
    WIDE("region = 'EU'"),
    TABLES("region = 'EU'"),
    MYSQL_TARGET("region = 'EU'"),
    FAR_TARGET("region = 'EU'"),
    INTEGER("region = 0"),
    JUDGED("lower(region) = 'eu'"),
    /** The marker's key is zero. */
    JUDGED_DISTINCT("lower(note) < '4' OR id = 0"),
    ONE_TENANT("region = 0"),
    ALL_TENANTS("region < 100"),
    SCOPES("region = 0");

    static final String EVERY_ROW = "1 = 1";
    static final int TABLE_COUNT = 200;
    static final int TENANT_COUNT = 100;
    static final Duration ROUND_TRIP = Duration.ofMillis(20);

    final String filter;

    Variant(String filter) {
        this.filter = filter;
    }

    /** How many numbers stand for regions; zero where they have names. */
    int numberedRegions() {
        return switch (this) {
            case INTEGER -> 4;
            case ONE_TENANT, ALL_TENANTS, SCOPES -> TENANT_COUNT;
            default -> 0;
        };
    }

    /** The count of rows or changes that takes about as long as the standard workload's. */
    int scaled(int count) {
        int unit = this == TABLES ? 100 * TABLE_COUNT : 100;
        return Math.max(unit, count / (this == WIDE ? 200 : this == SINGLE_ROW ? 4 : 1) / unit * unit);
    }

    /** Whether there is anything for a peer to show. */
    boolean suitsPeers() {
        return numberedRegions() == 0;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
