package io.penstock.sinks.postgres.ddl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.dialects.Session;
import io.penstock.model.codec.Digest;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.postgres.write.PostgresTable;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds each index a name that no other table, index or sequence of its schema has. */
final class IndexNames {
    private static final int MAX_BYTES = 63;
    private static final int DIGEST_CHARS = 8;

    private final Session session;
    private final Scope scope;
    private final Map<String, Set<String>> takenBySchema = new HashMap<>();

    IndexNames(Session session, Scope scope) {
        this.session = session;
        this.scope = scope;
    }

    String take(String schema, String wanted) throws SQLException {
        Set<String> taken = takenBySchema.get(schema);
        if (taken == null) {
            taken = new HashSet<>(session.texts(
                    "SELECT relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = ?::text",
                    schema));
            for (TablePlan table : scope.tables()) {
                if (PostgresTable.nameOf(table).schema().equals(schema)) {
                    taken.addAll(List.of(
                            table.targetName().name(), table.targetName().name() + "_pkey"));
                }
            }
            takenBySchema.put(schema, taken);
        }
        String name = wanted;
        while (name.getBytes(UTF_8).length > MAX_BYTES || !taken.add(name)) {
            name = stem(wanted) + "_" + Digest.hex(List.of(name)).substring(0, DIGEST_CHARS);
        }
        return name;
    }

    /** A name that the server does not cut, and that is the same whatever else the schema holds. */
    static String fitted(String wanted) {
        return wanted.getBytes(UTF_8).length <= MAX_BYTES
                ? wanted
                : stem(wanted) + "_" + Digest.hex(List.of(wanted)).substring(0, DIGEST_CHARS);
    }

    private static String stem(String name) {
        String stem = name;
        while (stem.getBytes(UTF_8).length >= MAX_BYTES - DIGEST_CHARS) {
            stem = stem.substring(0, stem.offsetByCodePoints(stem.length(), -1));
        }
        return stem;
    }
}
