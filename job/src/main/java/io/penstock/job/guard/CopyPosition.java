package io.penstock.job.guard;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.model.codec.Digest;
import io.penstock.model.error.Findings;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableSchema;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a one-off copy stores in place of a position. It says which source the rows came from, but no log can go on from it.
 *
 * @param table one of those that were copied
 * @param identity a digest of what the source calls that table
 * @param near a position of the source's at about that time; empty if the account may not ask for one
 */
public record CopyPosition(long millis, TableName table, String identity, String near) {
    private static final String PREFIX = "copy-v1:";
    private static final int PARTS = 5;

    public static CopyPosition of(SourceAdmin source, TablePlan table, Instant time) {
        return new CopyPosition(
                time.toEpochMilli(),
                table.name(),
                identityOf(source, table.name()),
                new Findings().find(() -> source.now().text()).orElse(""));
    }

    /** Returns empty for a position in a log. */
    public static Optional<CopyPosition> parse(@Nullable String text) {
        return Optional.ofNullable(text)
                .filter(any -> any.matches(PREFIX + "\\d{1,18}:[^:]*:\\w*:(?s:.*)"))
                .map(any -> any.split(":", PARTS))
                .map(parts -> new CopyPosition(
                        Long.parseLong(parts[1]),
                        TableName.parse(URLDecoder.decode(parts[2], UTF_8)),
                        parts[3],
                        parts[4]));
    }

    public String text() {
        return "%s%d:%s:%s:%s".formatted(PREFIX, millis, URLEncoder.encode(table.toString(), UTF_8), identity, near);
    }

    /** Returns whether the database is the copy's source, or a replica or a clone of it. */
    boolean isFrom(SourceAdmin database) {
        return identity.equals(identityOf(database, table)) || (!near.isEmpty() && database.mayHaveGiven(near, null));
    }

    private static String identityOf(SourceAdmin source, TableName table) {
        TablePlan named = new TablePlan("", new TableSchema(table, List.of(), List.of()), List.of(), null, Map.of());
        return Digest.hex(List.of(source.identity(named)));
    }
}
