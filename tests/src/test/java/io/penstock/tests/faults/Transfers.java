package io.penstock.tests.faults;

import io.penstock.tests.servers.TcpProxy;
import io.penstock.tests.support.Load;
import io.penstock.tests.support.TestDatabase;
import io.penstock.tests.support.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * Money that moves between accounts and a ledger, and accounts that move between regions with their money. Each region's books
 * add up to zero at every commit. No statement relies on an earlier one, whose outcome a crash can have hidden.
 * Every third transaction is on the {@link Carts}.
 */
final class Transfers implements AutoCloseable {
    static final List<RegionalTable> TABLES = Stream.of("accounts", "visits", "ledger")
            .map(RegionalTable::filtered)
            .toList();
    static final String FLIP = "r = CASE r WHEN 'EU' THEN 'US' ELSE 'EU' END";

    private static final int ACCOUNTS = 40;
    private static final int FIRST_VISITS = 6000;
    private static final int STALL_TRANSACTIONS = 20;
    private static final Duration PACE = Duration.ofMillis(25);

    private final Site site;
    private final Random random;
    private final Carts carts;
    private final Load load;
    private final AtomicLong done = new AtomicLong();
    private int entries;
    private boolean connected;

    /** On Vitess the books are on one shard, and the visits on the other. */
    Transfers(Site site, long seed) {
        this.site = site;
        this.random = new Random(seed);
        TestDatabase source = site.database();
        source.execute("CREATE TABLE accounts (id integer PRIMARY KEY, r varchar(8), amount integer, big text)");
        source.execute("CREATE TABLE visits (id integer PRIMARY KEY, r varchar(8))");
        source.execute("CREATE TABLE ledger (id integer PRIMARY KEY, r varchar(8), amount integer)");
        source.execute(site.engine().omitWhenUnchanged("accounts", "big"));
        String region = "CASE WHEN n % 2 = 0 THEN 'EU' ELSE 'US' END";
        source.execute("INSERT INTO accounts SELECT n, %s, 0, %s FROM %s"
                .formatted(region, site.engine().largeText("a"), site.engine().series(ACCOUNTS)));
        source.execute("INSERT INTO visits SELECT n, %s FROM %s"
                .formatted(region, site.engine().series(FIRST_VISITS)));
        carts = new Carts(site.engine(), source, random);
        source.announceTables();
        load = new Load(this::attempt, PACE, this::transaction);
    }

    long done() {
        return done.get();
    }

    void awaitMore(int transactions) {
        long goal = done.get() + transactions;
        Wait.until("the source takes more transactions", () -> done.get() >= goal);
    }

    /** Nothing passes the proxies for a few transactions. Their connections then break, or go on. */
    void stall(List<TcpProxy> proxies, boolean thenCuts) {
        proxies.forEach(TcpProxy::stall);
        awaitMore(STALL_TRANSACTIONS);
        if (thenCuts) {
            proxies.forEach(TcpProxy::cut);
        }
        proxies.forEach(TcpProxy::resume);
    }

    @Override
    public void close() {
        load.close();
    }

    private void attempt(String sql) {
        TestDatabase source = site.database();
        try {
            if (!connected) {
                source.execute(site.engine().omitWhenUnchanged("accounts", "big"));
            }
            source.execute(sql);
            connected = true;
            done.incrementAndGet();
        } catch (IllegalStateException away) {
            connected = false;
            source.disconnect();
        }
    }

    private String transaction(int number) {
        if (number % 3 == 2) {
            return carts.transaction();
        }
        int account = 1 + random.nextInt(ACCOUNTS);
        int kind = random.nextInt(10);
        if (kind == 0) {
            return String.join(
                    "; ",
                    entry(account, "amount"),
                    "UPDATE accounts SET %s WHERE id = %d".formatted(FLIP, account),
                    entry(account, "-amount"));
        } else if (kind == 1) {
            return "UPDATE visits SET %s WHERE id = %d; DELETE FROM visits WHERE id = %d"
                    .formatted(FLIP, 1 + random.nextInt(FIRST_VISITS), 1 + random.nextInt(FIRST_VISITS));
        }
        int amount = 1 + random.nextInt(1000);
        return String.join("; ", pay(account, -amount), pay(1 + random.nextInt(ACCOUNTS), amount));
    }

    private String pay(int account, int amount) {
        return "UPDATE accounts SET amount = amount + %d WHERE id = %d; %s"
                .formatted(amount, account, entry(account, String.valueOf(-amount)));
    }

    private String entry(int account, String amount) {
        return "INSERT INTO ledger SELECT %d, r, %s FROM accounts WHERE id = %d".formatted(++entries, amount, account);
    }
}
