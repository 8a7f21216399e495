package io.penstock.tests.stream;

import io.penstock.tests.servers.Folders;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.TestDatabase;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The code blocks of a page, with a test's own database in them. */
public final class Manual {
    /** The tables that the examples speak of, in Postgres and in MySQL. */
    public static final String SHOP = """
            CREATE TABLE customers (id bigint PRIMARY KEY, country varchar(8) NOT NULL, active boolean, card varchar(20));
            CREATE TABLE orders (id bigint PRIMARY KEY, customer_id bigint, region varchar(8), amount decimal(12, 2));
            CREATE TABLE products (id bigint PRIMARY KEY, name varchar(20));
            INSERT INTO customers VALUES (1, 'de', true, 'secret'), (2, 'fr', true, 'secret'), (3, 'fr', false, 'secret');
            INSERT INTO orders VALUES (1, 1, 'EU', 10), (2, 2, 'EU', 2.5), (3, 3, 'EU', 4), (4, 1, 'US', 7);
            INSERT INTO products VALUES (1, 'tap')""";

    /** What the SQL page's join must come to. */
    public static final String REVENUE = """
            SELECT c.country, count(*), sum(o.amount) FROM orders o JOIN customers c ON c.id = o.customer_id
            WHERE o.region = 'EU' AND c.active GROUP BY c.country""";

    private Manual() {}

    /** The URL has the password in it, so that option goes. */
    public static List<String> blocks(String page, String language, TestDatabase source) {
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(Folders.read(Cli.HOME.resolve(page)))
                .results()
                .map(block -> block.group(1)
                        .replace("postgres://app@db.example/shop", source.url())
                        .replaceAll(
                                ",\\s*'password' = '\\$\\{SHOP_PASSWORD}'|\\.password\\(\"\\$\\{SHOP_PASSWORD}\"\\)",
                                ""))
                .toList();
    }

    public static List<String> statements(String script) {
        return Stream.of(script.split(";\n"))
                .map(String::strip)
                .filter(statement -> !statement.isEmpty())
                .toList();
    }
}
