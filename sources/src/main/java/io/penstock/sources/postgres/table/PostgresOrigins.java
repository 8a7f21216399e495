package io.penstock.sources.postgres.table;

import io.penstock.dialects.Session;
import io.penstock.dialects.postgres.PostgresCatalog.Attribute;
import io.penstock.model.codec.Digest;
import io.penstock.model.table.Origins;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A table keeps its oid through a rename, and a column its number. Another cluster or database has the same ones for others. */
public final class PostgresOrigins {
    private final Session session;
    private @Nullable String database;

    public PostgresOrigins(Session session) {
        this.session = session;
    }

    /** Returns the origins of the columns of a table that a plan knows already. */
    static Origins ofColumns(List<Attribute> attributes) {
        return new Origins(
                "",
                attributes.stream()
                        .collect(Collectors.toMap(
                                attribute -> attribute.column().name(),
                                attribute -> String.valueOf(attribute.number()))));
    }

    public Origins of(long tableOid, List<Attribute> attributes) throws SQLException {
        if (database == null) {
            // A managed server may keep the cluster's number to itself.
            String cluster = session.holds("SELECT has_function_privilege('pg_control_system()', 'EXECUTE')")
                    ? session.text("SELECT system_identifier FROM pg_control_system()")
                    : "";
            database = Digest.hex(
                    List.of(cluster, session.text("SELECT oid FROM pg_database WHERE datname = current_database()")));
        }
        return new Origins(database + "." + tableOid, ofColumns(attributes).columns());
    }
}
