package io.penstock.tests.servers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;

/** The scripts by which Debian's MediaWiki creates its tables. */
public final class MediaWiki {
    private MediaWiki() {}

    /** With the table options that its installer chooses. */
    public static String mysqlSchema() {
        return script("tables-generated.sql")
                .replace("/*$wgDBTableOptions*/", "ENGINE = InnoDB, DEFAULT CHARSET = binary");
    }

    public static String postgresSchema() {
        return script("postgres/tables-generated.sql") + script("postgres/tables.sql") + "COMMIT";
    }

    private static String script(String name) {
        try {
            return Files.readString(Debian.filesOf("mediawiki")
                    .resolve("usr/share/mediawiki/maintenance")
                    .resolve(name));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
