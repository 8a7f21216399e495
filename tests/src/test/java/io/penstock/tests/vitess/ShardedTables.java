package io.penstock.tests.vitess;

import io.penstock.tests.servers.VitessCluster;
import io.penstock.tests.support.MysqlDatabase;
import io.penstock.tests.support.PlainRows;
import io.penstock.tests.support.TestDatabase;
import java.sql.Connection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Runs the shared suites' SQL on Vitess. vtgate would refuse much of it, such as a change of key, so it goes straight to the
 * shards: every table is made on both, and has its rows on one, taking turns. Two streams then interleave in every job.
 * A table with a foreign key has its rows beside its parent's.
 */
public final class ShardedTables implements TestDatabase {
    private static final Pattern STATEMENT = Pattern.compile("(?:[^;'`]++|'(?:[^'\\\\]++|\\\\.)*+'|`[^`]*+`)++");
    private static final Pattern CREATED = Pattern.compile("\\s*CREATE TABLE (`[^`]+`|\\w+)");
    private static final Pattern RENAMED =
            Pattern.compile("(?:RENAME TABLE|ALTER TABLE|,) (\\w+)(?: TO| (?:.*, )?RENAME TO) (\\w+)");
    private static final Pattern PARENT = Pattern.compile("REFERENCES (`[^`]+`|\\w+)");
    private static final Pattern WORD = Pattern.compile("`[^`]+`|\\w+");

    private final VitessCluster cluster;
    private final boolean plain;
    private final List<MysqlDatabase> shards;
    private final Map<String, MysqlDatabase> homes = new LinkedHashMap<>();
    private volatile boolean changed;

    /** With plain, it prints rows as a target of another engine would. */
    public ShardedTables(VitessCluster cluster, boolean plain) {
        this.cluster = cluster;
        this.plain = plain;
        this.shards = cluster.shards().stream()
                .map(shard -> new MysqlDatabase(() -> cluster.connectShard(shard)))
                .toList();
    }

    @Override
    public String url() {
        return cluster.url();
    }

    @Override
    public Connection connect() {
        return cluster.connect();
    }

    @Override
    public synchronized void execute(String sql) {
        Map<MysqlDatabase, StringJoiner> scripts = new LinkedHashMap<>();
        STATEMENT
                .matcher(sql)
                .results()
                .map(MatchResult::group)
                .filter(statement -> !statement.isBlank())
                .forEach(statement -> {
                    Matcher created = CREATED.matcher(statement);
                    if (created.lookingAt()) {
                        Matcher parent = PARENT.matcher(statement);
                        homes.put(
                                created.group(1),
                                homes.getOrDefault(
                                        parent.find() ? parent.group(1) : "",
                                        shards.get(homes.size() % shards.size())));
                    }
                    RENAMED.matcher(statement)
                            .results()
                            .forEach(names -> homes.put(names.group(2), homes.remove(names.group(1))));
                    changed |= statement.matches("(?s)\\s*(CREATE|ALTER|DROP|RENAME) .*");
                    Optional<MysqlDatabase> home = statement.matches("(?s)\\s*(CREATE|ALTER|DROP|RENAME|SET) .*")
                            ? Optional.empty()
                            : WORD.matcher(statement)
                                    .results()
                                    .map(word -> homes.get(word.group()))
                                    .filter(Objects::nonNull)
                                    .findFirst();
                    home.map(List::of)
                            .orElse(shards)
                            .forEach(shard -> scripts.computeIfAbsent(shard, none -> new StringJoiner(";"))
                                    .add(statement));
                });
        scripts.forEach((shard, script) -> shard.execute(script.toString()));
    }

    @Override
    public List<String> query(String sql) {
        return shards.stream().flatMap(shard -> shard.query(sql).stream()).toList();
    }

    @Override
    public List<String> rows(String table, String columns, String where) {
        MysqlDatabase home = homes.get(table);
        return (plain ? new PlainRows(home) : home).rows(table, columns, where);
    }

    @Override
    public List<String> cells(String table, String column, String where) {
        return homes.get(table).cells(table, column, where);
    }

    /** Each table's vindex is on the first column of its key. */
    @Override
    public void announceTables() {
        if (changed) {
            changed = false;
            cluster.reloadSchema();
            cluster.setVindexes(shards.get(0).query("""
                            SELECT concat(table_name, '/', coalesce(min(if(column_key = 'PRI', column_name, NULL)), min(if(ordinal_position = 1, column_name, NULL))))
                FROM information_schema.columns
                            WHERE table_schema = database() GROUP BY table_name""").stream()
                    .map(line -> line.split("/"))
                    .collect(Collectors.toMap(parts -> parts[0], parts -> List.of(parts[1]))));
        }
    }

    @Override
    public void release() {
        if (!homes.isEmpty()) {
            shards.forEach(shard -> shard.execute("DROP TABLE IF EXISTS " + String.join(", ", homes.keySet())));
        }
        shards.forEach(MysqlDatabase::release);
    }

    @Override
    public List<String> columns(String table) {
        return homes.get(table).columns(table);
    }

    @Override
    public Connection connectFor(String table) {
        return homes.get(table).connect();
    }

    @Override
    public void disconnect() {
        shards.forEach(MysqlDatabase::disconnect);
    }
}
