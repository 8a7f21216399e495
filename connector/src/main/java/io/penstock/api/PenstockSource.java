package io.penstock.api;

import io.penstock.model.table.Link;
import io.penstock.model.table.LinkRequest;
import io.penstock.model.table.Relations;
import io.penstock.model.table.TableRequest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** Builds the stream of some tables' matching rows, from one read of the source's log. */
@PublicEvolving
public final class PenstockSource {
    private final String name;
    private final String url;
    private final List<TableRequest> tables = new ArrayList<>();
    private final Map<String, String> passwords = new HashMap<>();

    private PenstockSource(String name, String url) {
        this.name = name;
        this.url = url;
    }

    /**
     * Starts a builder.
     *
     * @param name of the Postgres slot and publication, and in the operators' uids; no two streams may share one
     * @param url as in a pipeline file, such as {@code postgres://app@db.example/shop}
     */
    public static PenstockSource of(String name, String url) {
        return new PenstockSource(name, url);
    }

    /** Sets the password, or {@code ${NAME}} for an environment variable, which is read wherever a connection opens. */
    public PenstockSource password(String password) {
        passwords.put("password", password);
        return this;
    }

    /** The file must be on the client, the JobManager and every TaskManager. */
    public PenstockSource passwordFile(String path) {
        passwords.put("password-file", path);
        return this;
    }

    /** Takes the whole table. */
    public PenstockSource table(String table) {
        return table(table, null);
    }

    /**
     * Takes the rows that match.
     *
     * @param where in the source's own SQL; null for every row
     * @param columns those to deliver, with the whole key; none for all
     */
    public PenstockSource table(String table, @Nullable String where, String... columns) {
        tables.add(new TableRequest(table, where, List.of(columns), List.of()));
        return this;
    }

    /** The table that was added last gets the rows that join those of the other, by the one foreign key between them. */
    public PenstockSource follows(String table) {
        return follows(TableLink.to(table));
    }

    public PenstockSource follows(TableLink link) {
        return link(link.request(Link.Kind.FOLLOWS));
    }

    /** The table that was added last gets the rows that those of the other refer to, by the one foreign key between them. */
    public PenstockSource referencedBy(String table) {
        return referencedBy(TableLink.to(table));
    }

    public PenstockSource referencedBy(TableLink link) {
        return link(link.request(Link.Kind.REFERENCED_BY));
    }

    /** The table that was added last gets the rows that match this filter, beside those that it follows. */
    public PenstockSource also(String filter) {
        return relate(last -> new Relations(last.links(), filter, last.related()));
    }

    /** The table that was added last, or each that its pattern matches, gets its links from the foreign keys. */
    public PenstockSource related() {
        return relate(last -> new Relations(last.links(), last.also(), true));
    }

    /**
     * Checks the tables against the source, and adds the stream to the job, which must have checkpoints turned on by now.
     * A refusal is an unchecked exception that prints as an error code, the cause and the remedy.
     */
    public DataStream<ScopedChange> addTo(StreamExecutionEnvironment environment) {
        return ServiceLoader.load(Provider.class, PenstockSource.class.getClassLoader())
                .findFirst()
                .orElseThrow()
                .addTo(environment, name, url, passwords, tables);
    }

    private PenstockSource link(LinkRequest link) {
        return relate(last -> new Relations(
                Stream.concat(last.links().stream(), Stream.of(link)).toList(), last.also(), last.related()));
    }

    private PenstockSource relate(UnaryOperator<Relations> change) {
        if (tables.isEmpty()) {
            throw new IllegalStateException("Cannot add a link before any table. Call table(...) first.");
        }
        TableRequest last = tables.remove(tables.size() - 1);
        tables.add(last.with(change.apply(last.relations())));
        return this;
    }

    /** The implementation, which is not for programs to call. It is found as a service, so that this package depends on none of it. */
    @Internal
    public interface Provider {
        DataStream<ScopedChange> addTo(
                StreamExecutionEnvironment environment,
                String name,
                String url,
                Map<String, String> passwords,
                List<TableRequest> tables);
    }
}
