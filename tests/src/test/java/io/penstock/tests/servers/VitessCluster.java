package io.penstock.tests.servers;

import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A real Vitess on loopback: one keyspace, one vtgate, and a primary tablet for each shard. */
public final class VitessCluster implements AutoCloseable {
    public static final String KEYSPACE = "ks";

    private static final List<String> NEW_SHARDS = List.of("80-c0", "c0-");

    private final VitessSite site;
    private final Vtgate vtgate;
    private final Map<String, String> mysqlSettings;
    private final Map<String, VitessTablet> primaries = new ConcurrentHashMap<>();
    private final Map<String, VitessTablet> replicas = new ConcurrentHashMap<>();
    private volatile List<String> shards;
    private int vschemaCount;

    private VitessCluster(VitessSite site, List<String> shards, Map<String, String> mysqlSettings) {
        this.site = site;
        this.shards = shards;
        this.mysqlSettings = mysqlSettings;
        site.start();
        inParallel(shards, this::startPrimary);
        vtgate = new Vtgate(site);
        applyVSchema(isSharded() ? VSchema.json(Map.of(), Map.of(), "version_0") : "{\"sharded\": false}");
        restartVtgate();
    }

    static VitessCluster start(List<String> shards, Map<String, String> mysqlSettings) {
        VitessSite site = new VitessSite();
        Runtime.getRuntime().addShutdownHook(new Thread(site::close, "close-vitess"));
        try {
            return new VitessCluster(site, shards, mysqlSettings);
        } catch (RuntimeException e) {
            site.close();
            throw e;
        }
    }

    public String host() {
        return Ports.LOOPBACK;
    }

    public int sqlPort() {
        return vtgate.sqlPort;
    }

    public int grpcPort() {
        return vtgate.grpcPort;
    }

    /** Returns the {@code vitess://} URL of the account that both ports accept. */
    public String url() {
        return "vitess://%s:%s@%s:%d/%s?grpc-port=%d"
                .formatted(user(), password(), host(), sqlPort(), KEYSPACE, grpcPort());
    }

    public String user() {
        return Vtgate.USER;
    }

    public String password() {
        return vtgate.password;
    }

    /** Names an account that the SQL port refuses. */
    public String grpcOnlyUser() {
        return Vtgate.GRPC_ONLY_USER;
    }

    public String grpcOnlyPassword() {
        return vtgate.grpcOnlyPassword;
    }

    /** Returns the PEM file to trust, for localhost and 127.0.0.1. Both ports accept plain connections too. */
    public Path caCertificate() {
        return vtgate.caCertificate();
    }

    /** Connects to the keyspace through vtgate. */
    public Connection connect() {
        return vtgate.connect();
    }

    /** Connects straight to the primary's mysqld, as an all-powerful account that may send several statements. */
    public Connection connectShard(String shard) {
        return find(primaries, "primary", shard).connect();
    }

    /** Returns the {@code mysql://} URL of the same database and account. */
    public String shardUrl(String shard) {
        return find(primaries, "primary", shard).url();
    }

    public Connection connectReplica(String shard) {
        return find(replicas, "replica", shard).connect();
    }

    /** Returns the shards that serve. */
    public List<String> shards() {
        return shards;
    }

    /** Replaces the whole VSchema, and waits until vtgate has it. An unsharded keyspace needs none, and gets none. */
    public void setVindexes(Map<String, List<String>> columnsByTable) {
        setVindexes(columnsByTable, Map.of());
    }

    /** The same, with the column of each of some tables that the sequence {@code ids} fills in. */
    public synchronized void setVindexes(Map<String, List<String>> columnsByTable, Map<String, String> numbered) {
        if (isSharded()) {
            vschemaCount++;
            String marker = "version_" + vschemaCount;
            applyVSchema(VSchema.json(columnsByTable, numbered, marker));
            vtgate.awaitListed("VSCHEMA VINDEXES", "Name", marker);
        }
    }

    /** Tells the tablets of tables that were created or altered straight on their mysqld. */
    public void reloadSchema() {
        site.control("ReloadSchemaKeyspace", "--include-primary", KEYSPACE);
    }

    /** Crashes vtgate with SIGKILL, starts it again, and waits until it serves. */
    public void restartVtgate() {
        vtgate.start();
        awaitServing();
    }

    /** The same, with one more flag from now on. */
    public void restartVtgateWith(String flag) {
        vtgate.addFlag(flag);
        restartVtgate();
    }

    /** Does the same to a primary's vttablet. Its mysqld runs on. */
    public void restartTablet(String shard) {
        VitessTablet primary = find(primaries, "primary", shard);
        primary.restart();
        vtgate.awaitServing(primary, "primary");
    }

    /** Gives each serving shard a replica. It replays the primary's whole log, so purge nothing before. */
    public void addReplicas() {
        inParallel(shards.stream().filter(shard -> !replicas.containsKey(shard)).toList(), this::startReplica);
        awaitServing();
    }

    /** Makes the shard's replica its primary, and the primary its replica. */
    public void reparent(String shard) {
        VitessTablet next = find(replicas, "replica", shard);
        next.promote();
        replicas.put(shard, primaries.put(shard, next));
        vtgate.awaitServing(next, "primary");
    }

    /** Begins to split 80- in two. There must be a table, and every table needs a vindex. */
    public void startReshard() {
        startSplit("80-", NEW_SHARDS);
    }

    /** Makes the new shards serve. Writes fail for a moment, and the old shard's tablets run on. */
    public void switchTraffic() {
        find(primaries, "primary", NEW_SHARDS.get(0));
        switchTo(List.of("-80", NEW_SHARDS.get(0), NEW_SHARDS.get(1)));
    }

    /** Splits an unsharded keyspace into -80 and 80-, by these vindexes. */
    public void shard(Map<String, List<String>> columnsByTable) {
        applyVSchema(VSchema.json(columnsByTable, Map.of(), "version_0"));
        startSplit("0", List.of("-80", "80-"));
        switchTo(List.of("-80", "80-"));
    }

    /** Has a new keyspace, {@code other}, take the table's writes over. */
    public void moveAway(String table) {
        site.control("CreateKeyspace", "--durability-policy=none", "other");
        VitessTablet tablet = new VitessTablet(site, "other", "0", mysqlSettings);
        tablet.promote();
        moveTables("create", "--source-keyspace=" + KEYSPACE, "--tables=" + table, "--tablet-types=primary");
        tablet.awaitWorkflow();
        moveTables("switchtraffic");
    }

    public void moveBack() {
        moveTables("reversetraffic");
    }

    /** Stops every program and removes its data. */
    @Override
    public void close() {
        site.close();
    }

    private void moveTables(String... args) {
        site.controlPatiently(
                Stream.concat(Stream.of("MoveTables", "--workflow=move", "--target-keyspace=other"), Stream.of(args))
                        .toArray(String[]::new));
    }

    private void startSplit(String old, List<String> parts) {
        find(primaries, "primary", old);
        boolean withReplicas = !replicas.isEmpty();
        inParallel(parts, shard -> {
            startPrimary(shard);
            if (withReplicas) {
                startReplica(shard);
            }
        });
        site.control(
                "Reshard",
                "--workflow=split",
                "--target-keyspace=" + KEYSPACE,
                "create",
                "--source-shards=" + old,
                "--target-shards=" + String.join(",", parts),
                "--tablet-types=primary");
        for (String shard : parts) {
            primaries.get(shard).awaitWorkflow();
            // A switch to tablets that vtgate has not yet found would end its streams.
            vtgate.awaitListed("VITESS_TABLETS", "Alias", primaries.get(shard).alias());
        }
    }

    private void switchTo(List<String> serving) {
        site.controlPatiently("Reshard", "--workflow=split", "--target-keyspace=" + KEYSPACE, "switchtraffic");
        shards = serving;
        vtgate.awaitListed("VITESS_SHARDS", "Shards", KEYSPACE + "/" + serving.get(serving.size() - 1));
        awaitServing();
    }

    private boolean isSharded() {
        return shards.size() > 1;
    }

    private void startPrimary(String shard) {
        VitessTablet tablet = new VitessTablet(site, KEYSPACE, shard, mysqlSettings);
        tablet.promote();
        primaries.put(shard, tablet);
    }

    private void startReplica(String shard) {
        VitessTablet tablet = new VitessTablet(site, KEYSPACE, shard, mysqlSettings);
        tablet.awaitCatchingUpWith(primaries.get(shard));
        replicas.put(shard, tablet);
    }

    private void awaitServing() {
        for (String shard : shards) {
            vtgate.awaitServing(primaries.get(shard), "primary");
            if (replicas.containsKey(shard)) {
                vtgate.awaitServing(replicas.get(shard), "replica");
            }
        }
    }

    private void applyVSchema(String json) {
        Path file = Folders.write(site.folder().resolve("vschema.json"), json);
        site.control("ApplyVSchema", "--vschema-file=" + file, KEYSPACE);
    }

    private static VitessTablet find(Map<String, VitessTablet> tablets, String type, String shard) {
        VitessTablet tablet = tablets.get(shard);
        if (tablet == null) {
            throw new IllegalStateException("The cluster has no %s for shard %s".formatted(type, shard));
        }
        return tablet;
    }

    private static void inParallel(List<String> shards, Consumer<String> action) {
        CompletableFuture.allOf(shards.stream()
                        .map(shard -> CompletableFuture.runAsync(
                                () -> action.accept(shard), task -> new Thread(task, "start-" + shard).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }
}
