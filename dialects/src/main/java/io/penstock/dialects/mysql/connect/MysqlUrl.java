package io.penstock.dialects.mysql.connect;

import static java.util.Map.entry;

import io.penstock.dialects.url.UrlRules;
import io.penstock.dialects.url.UrlRules.Spelled;
import io.penstock.model.access.Endpoint;
import java.util.Map;
import java.util.Set;

/** The parameters of a MySQL URL, as Connector/J, the mysql client, Prisma and the providers write them. */
public final class MysqlUrl {
    public static final UrlRules RULES = new UrlRules(
            Set.of(
                    "sslmode",
                    "sslrootcert",
                    "sslMode",
                    "useSSL",
                    "tlsVersions",
                    "connectTimeout",
                    "allowPublicKeyRetrieval",
                    "serverRSAPublicKeyFile",
                    "trustCertificateKeyStoreUrl",
                    "trustCertificateKeyStoreType",
                    "trustCertificateKeyStorePassword",
                    "clientCertificateKeyStoreUrl",
                    "clientCertificateKeyStoreType",
                    "clientCertificateKeyStorePassword",
                    Endpoint.TIME_ZONE),
            Map.ofEntries(
                    entry("ssl-mode", Spelled.as("sslmode")),
                    entry("ssl_mode", Spelled.as("sslmode")),
                    entry(
                            "ssl",
                            Spelled.choice(
                                    "sslmode",
                                    Map.of(
                                            "true",
                                            "verify-full",
                                            "false",
                                            "disable",
                                            "{\"rejectUnauthorized\":true}",
                                            "verify-full",
                                            "{\"rejectUnauthorized\":false}",
                                            "require"))),
                    entry(
                            "tls",
                            Spelled.choice(
                                    "sslmode",
                                    Map.of(
                                            "true",
                                            "verify-full",
                                            "skip-verify",
                                            "require",
                                            "preferred",
                                            "prefer",
                                            "false",
                                            "disable"))),
                    entry("ssl-ca", Spelled.as("sslrootcert")),
                    entry("ssl_ca", Spelled.as("sslrootcert")),
                    entry("sslca", Spelled.as("sslrootcert")),
                    entry("sslcert", Spelled.as("sslrootcert")),
                    entry("enabledTLSProtocols", Spelled.as("tlsVersions")),
                    entry("connect_timeout", Spelled.seconds("connectTimeout", 1000)),
                    entry("connectionTimeZone", Spelled.as(Endpoint.TIME_ZONE))),
            Set.of(
                    "connection_limit",
                    "pool_timeout",
                    "socket_timeout",
                    "pool",
                    "reconnect",
                    "autoReconnect",
                    "charset",
                    "encoding",
                    "useUnicode",
                    "characterEncoding",
                    "serverVersion",
                    "parseTime",
                    "zeroDateTimeBehavior",
                    "tinyInt1isBit",
                    "useLegacyDatetimeCode",
                    "useJDBCCompliantTimezoneShift",
                    "rewriteBatchedStatements",
                    "cachePrepStmts",
                    "useServerPrepStmts",
                    "allowMultiQueries"),
            true);

    private MysqlUrl() {}
}
