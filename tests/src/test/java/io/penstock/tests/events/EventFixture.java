package io.penstock.tests.events;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.tests.conformance.Engine;
import io.penstock.tests.servers.Folders;
import io.penstock.tests.support.Cli;
import io.penstock.tests.support.Sync;
import io.penstock.tests.support.TestDatabase;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A pipeline from a table of orders to a stream of events. */
public abstract class EventFixture {
    protected static final String EU = "region = 'EU'";

    protected final Engine engine = engine();
    protected final Path folder = Folders.createTemporary("penstock events ");
    protected TestDatabase source;
    protected Outlet outlet;
    protected Sync sync;
    private List<Event> seen = List.of();

    protected abstract Engine engine();

    protected Outlet newOutlet() {
        return new Outlet.Lines(folder.resolve("changes.jsonl"));
    }

    @BeforeEach
    void createOrders() {
        source = engine.newSource();
        outlet = newOutlet();
        source.execute(
                "CREATE TABLE orders (id integer PRIMARY KEY, region varchar(8), amount decimal(8, 2), note text)");
        source.execute(
                "INSERT INTO orders (id, region, amount, note) VALUES (1, 'EU', 1.50, 'one'), (2, 'EU', 2, 'two'), (3, 'US', 3, 'secret'), (4, 'US', 4, 'four')");
        sync = new Sync(source, source)
                .urls(source.urlWithoutTls(), outlet.url())
                .table("orders", EU);
    }

    @AfterEach
    void release() {
        sync.close();
        source.release();
        Folders.delete(folder);
    }

    /** Catches up, and returns the events that have come since the last call. */
    protected List<Event> news() {
        sync.catchUp();
        List<Event> all = outlet.events();
        Fold.of(all);
        List<Event> news = new ArrayList<>(all);
        seen.forEach(earlier -> assertThat(news.remove(earlier))
                .as("%s is still there", earlier)
                .isTrue());
        seen = all;
        return news;
    }

    protected List<String> newSummaries() {
        return news().stream().map(Event::summary).toList();
    }

    protected void forgetEvents() {
        seen = List.of();
    }

    protected void assertOrdersAreRight() {
        Fold.of(outlet.events())
                .assertEquals("orders", source, "SELECT * FROM orders WHERE " + sync.filterOf("orders"));
    }

    protected Cli.Result command(String name, Object... options) {
        return Cli.runHere(
                Stream.concat(Stream.of(name, sync.file()), Stream.of(options)).toArray());
    }

    protected void assertVerifies() {
        Cli.Result verified = command("verify");
        assertThat(verified.exitCode()).as(verified.output()).isZero();
    }
}
