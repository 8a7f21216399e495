package io.penstock.tests.faults;

import static io.penstock.tests.masks.Markers.PLANTED;

import io.penstock.tests.support.Load;
import io.penstock.tests.support.TestDatabase;
import java.time.Duration;
import java.util.List;
import java.util.Random;

/** The tables of a campaign with masks. Every masked cell has a marker of its own, and so has each key of one table. */
final class People implements AutoCloseable {
    static final String KEY = "a key for the campaign alone";
    static final List<RegionalTable> TABLES = List.of(
            new RegionalTable(
                    "people",
                    "{where: r = '$region' and email <> 'zq9marker', mask: {id: hash, email: email, big: scramble}}",
                    "r = '$region'"),
            new RegionalTable(
                    "calls",
                    "{follows: people, mask: {phone: scramble, words: {constant: redacted}}}",
                    "id IN (SELECT id FROM people WHERE r = '$region')"),
            new RegionalTable("logins", "{where: r = '$region', mask: {login: hash}}", "r = '$region'"));

    /** The columns that have no mask. Each table's number tells its rows apart. */
    static final String PLAIN_COLUMNS = "n, version";

    private static final int PEOPLE = 30;
    private static final Duration PACE = Duration.ofMillis(80);

    private final Site site;
    private final Random random;
    private final Load load;

    People(Site site, long seed) {
        this.site = site;
        this.random = new Random(seed);
        TestDatabase source = site.database();
        source.execute(
                "CREATE TABLE people (id integer PRIMARY KEY, n integer, version integer, r varchar(8), email varchar(60), big text)");
        source.execute("""
                CREATE TABLE calls (id integer, n integer, version integer, phone varchar(40), words varchar(40),
                    PRIMARY KEY (id, n), FOREIGN KEY (id) REFERENCES people (id))""");
        source.execute(
                "CREATE TABLE logins (id integer, login varchar(40), n integer, version integer, r varchar(8), PRIMARY KEY (id, login))");
        source.execute(site.engine().omitWhenUnchanged("people", "big"));
        for (int id = 1; id <= PEOPLE; id++) {
            source.execute(
                    "INSERT INTO people VALUES (%1$d, %1$d, 0, '%2$s', '%3$s', %4$s); INSERT INTO logins VALUES (%1$d, '%3$s', %1$d, 0, '%2$s')"
                            .formatted(
                                    id,
                                    id % 2 == 0 ? "EU" : "US",
                                    PLANTED + "-" + id,
                                    site.engine().largeText(PLANTED + id)));
        }
        source.announceTables();
        load = new Load(this::attempt, PACE, this::transaction);
    }

    @Override
    public void close() {
        load.close();
    }

    private void attempt(String sql) {
        TestDatabase source = site.database();
        try {
            source.execute(sql);
        } catch (IllegalStateException away) {
            source.disconnect();
        }
    }

    private String transaction(int number) {
        int id = 1 + random.nextInt(PEOPLE);
        String marker = "'%s%d'".formatted(PLANTED, number);
        return switch (random.nextInt(6)) {
            case 0 ->
                "UPDATE people SET %1$s WHERE id = %2$d; UPDATE logins SET %1$s WHERE id = %2$d"
                        .formatted(Transfers.FLIP, id);
            case 1 -> "UPDATE people SET email = %s, version = version + 1 WHERE id = %d".formatted(marker, id);
            case 2 -> "UPDATE logins SET login = %s, version = version + 1 WHERE id = %d".formatted(marker, id);
            case 3 -> "DELETE FROM calls WHERE id = %d AND n %% 2 = 0".formatted(id);
            default -> "INSERT INTO calls VALUES (%d, %d, 0, %3$s, %3$s)".formatted(id, number, marker);
        };
    }
}
