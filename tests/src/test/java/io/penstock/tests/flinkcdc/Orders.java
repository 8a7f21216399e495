package io.penstock.tests.flinkcdc;

import static java.util.stream.Collectors.joining;

import io.penstock.tests.servers.MysqlServer;
import io.penstock.tests.servers.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** A table whose filter only the source's collation gets right. */
final class Orders {
    private static final String FILTER = "region = 'eu'";
    private static final String CREATE =
            "CREATE TABLE orders (id int PRIMARY KEY, region varchar(8) %s NOT NULL, amount int NOT NULL, note text)";
    private static final List<String> REGIONS = List.of("EU", "us", "éu", "eu", "e u");

    private Orders() {}

    /** With the default replica identity, and every note in TOAST if it is long. */
    static CdcStream onPostgres(Path folder, int rows) throws IOException {
        CdcStream stream = CdcStream.onPostgres(Servers.sharedPostgres(), folder);
        boolean icu = Servers.sharedPostgres().majorVersion() > 14;
        if (icu) {
            stream.execute(
                    "CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false)");
        }
        stream.execute(
                CREATE.formatted(icu ? "COLLATE loose" : ""), "ALTER TABLE orders ALTER note SET STORAGE EXTERNAL");
        return fill(stream, rows).table("orders", icu ? FILTER : "translate(lower(region), 'é', 'e') = 'eu'");
    }

    static CdcStream onMysql(Path folder, int rows) throws IOException {
        return onMysql(Servers.sharedMysqlProper(), folder, rows);
    }

    static CdcStream onMysql(MysqlServer server, Path folder, int rows) throws IOException {
        return fill(CdcStream.onMysql(server, folder).execute(CREATE.formatted("")), rows)
                .table("orders", FILTER);
    }

    /** One random insert, move, key change or delete. */
    static void change(CdcStream stream, Random random, int rows, int unusedId) {
        String region = REGIONS.get(random.nextInt(REGIONS.size()));
        int id = random.nextInt(rows);
        stream.execute(
                switch (random.nextInt(10)) {
                    case 0 -> "INSERT INTO orders VALUES (%d, '%s', 0, repeat('n', 3000))".formatted(unusedId, region);
                    case 1 -> "DELETE FROM orders WHERE id = " + id;
                    case 2 -> "UPDATE orders SET id = %d WHERE id = %d".formatted(unusedId, id);
                    default ->
                        "UPDATE orders SET region = '%s', amount = amount + 1 WHERE id = %d".formatted(region, id);
                });
    }

    /** Rows 0, 2 and 3 of every five match, and every fourth has a long note. */
    private static CdcStream fill(CdcStream stream, int rows) {
        return stream.execute(IntStream.range(0, rows)
                .mapToObj(id -> "(%d, '%s', 0, %s)"
                        .formatted(id, REGIONS.get(id % REGIONS.size()), id % 4 == 0 ? "repeat('n', 3000)" : "NULL"))
                .collect(joining(", ", "INSERT INTO orders VALUES ", "")));
    }
}
