package io.penstock.tests.faults;

import java.util.stream.Stream;

/** A table of the campaign, with its entry in the pipeline file and the plain SQL for the same rows. In both, $region stands for the region. */
record RegionalTable(String name, String entry, String where) {
    static RegionalTable filtered(String name) {
        return new RegionalTable(name, "r = '$region'", "r = '$region'");
    }

    static Stream<RegionalTable> all(String region) {
        return in(region, Stream.concat(Transfers.TABLES.stream(), Carts.TABLES.stream()));
    }

    static Stream<RegionalTable> in(String region, Stream<RegionalTable> tables) {
        return tables.map(table -> new RegionalTable(
                table.name, table.entry.replace("$region", region), table.where.replace("$region", region)));
    }
}
