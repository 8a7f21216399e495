package io.penstock.tests.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;

/** The scripts by which Debian's Zabbix server creates its tables. */
public final class Zabbix {
    private Zabbix() {}

    public static String postgresSchema() {
        return schema("zabbix-server-pgsql");
    }

    /** For the {@code mysql} client: it has {@code DELIMITER} lines around its triggers. */
    public static String mysqlSchema() {
        return schema("zabbix-server-mysql");
    }

    private static String schema(String name) {
        Path script = Debian.filesOf(name).resolve("usr/share").resolve(name).resolve("schema.sql.gz");
        try (InputStream text = new GZIPInputStream(Files.newInputStream(script))) {
            return new String(text.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot read " + script, e);
        }
    }
}
