package io.penstock.tests.servers;

import com.github.luben.zstd.ZstdInputStream;
import com.github.luben.zstd.ZstdOutputStream;
import io.penstock.tests.support.Sql;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A native Postgres whose files are kept in an archive, so that a later run finds the same log, slots and oids. */
public final class PackedPostgres {
    private static final String VERSION = "17";
    private static final String PASSWORD = "packed";
    private static final Map<String, String> SETTINGS =
            Map.of("autovacuum", "off", "full_page_writes", "off", "wal_recycle", "off");
    private static final int LEVEL = 19;
    /** Databases are nearly alike, so a window that spans them all stores each page once. */
    private static final int WINDOW_BITS = 27;

    private PackedPostgres() {}

    /** Starts one whose only database is template1. */
    public static PostgresServer create() {
        PostgresServer server = Servers.launch(newServer(), SETTINGS);
        // The archive is half the size without the built-in comments and collations, and without the log of initdb.
        execute(
                server,
                "DELETE FROM pg_description",
                "DELETE FROM pg_collation WHERE oid > 10000",
                "VACUUM FULL",
                "ALTER DATABASE template0 IS_TEMPLATE false",
                "DROP DATABASE template0",
                "DROP DATABASE postgres",
                "SELECT pg_switch_wal()",
                "CHECKPOINT");
        return server;
    }

    /** Stops a server from {@link #create}, and writes its files without its settings. */
    public static void pack(PostgresServer server, Path archive) {
        PostgresInstance files = (PostgresInstance) server;
        execute(server, "CHECKPOINT");
        server.stop();
        Path tar = files.folder().resolve("files.tar");
        files.place.run(
                "/usr/bin/env",
                "tar",
                "-cf",
                tar.toString(),
                "-C",
                files.data(),
                "--exclude=pg_internal.init",
                "base",
                "global",
                "pg_logical",
                "pg_multixact",
                "pg_replslot",
                "pg_subtrans",
                "pg_wal",
                "pg_xact");
        try (OutputStream out = new ZstdOutputStream(Files.newOutputStream(archive), LEVEL).setLong(WINDOW_BITS)) {
            Files.copy(tar, out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static PostgresServer unpack(Path archive) {
        PostgresInstance server = newServer();
        Runtime.getRuntime().addShutdownHook(new Thread(server::close, "close-server"));
        server.create(SETTINGS);
        List.of("base", "global", "pg_wal").forEach(folder -> Folders.delete(Path.of(server.data(), folder)));
        Path tar = server.folder().resolve("files.tar");
        try (InputStream in = new ZstdInputStream(Files.newInputStream(archive))) {
            Files.copy(in, tar);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.place.run("/usr/bin/env", "tar", "-xf", tar.toString(), "-C", server.data());
        server.start();
        return server;
    }

    private static void execute(PostgresServer server, String... statements) {
        Connection connection = server.connect("template1");
        Stream.of(statements).forEach(statement -> Sql.execute(connection, statement));
        Sql.close(connection);
    }

    private static PostgresInstance newServer() {
        PostgresInstance server = PostgresInstance.onThisMachine(VERSION);
        server.usePassword(PASSWORD);
        return server;
    }
}
