package io.penstock.sources.vitess.log;

import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.table.TableName;
import io.penstock.model.time.Deadline;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.engine.NewNames;
import io.penstock.sources.mysql.shared.alter.Unproven;
import io.penstock.sources.mysql.shared.statement.LoggedStatement;
import io.penstock.sources.mysql.shared.statement.NameTrails;
import io.penstock.sources.vitess.keyspace.Keyspace;
import io.penstock.sources.vitess.keyspace.VitessPosition;
import io.penstock.sources.vitess.vstream.StreamSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads each shard's statements ahead of the stream for what has become of the tables that the shards have lost. */
public final class ShardRenames {
    /** Each shard takes a statement at its own time. */
    private static final Duration ROLLOUT_WAIT = Duration.ofSeconds(10);

    private ShardRenames() {}

    /** A table counts only if every shard has given it the same name, and none has been split or merged since the stream's place. */
    public static NewNames find(Keyspace keyspace, Map<TableName, TableRecord> tables, LogStart start) {
        List<Keyspace.Shard> shards = keyspace.shards();
        Deadline deadline = Deadline.after(ROLLOUT_WAIT);
        List<NameTrails> trails;
        do {
            trails = shards.stream()
                    .map(Keyspace.Shard::session)
                    .map(session -> session.call("look for renamed tables", () -> new NameTrails(session, tables)))
                    .toList();
        } while (trails.stream().map(NameTrails::open).distinct().count() > 1 && deadline.pause());
        if (trails.get(0).open().isEmpty()
                || !Set.copyOf(StreamNotes.parse(start.notes()).shards())
                        .equals(shards.stream().map(Keyspace.Shard::name).collect(Collectors.toSet()))) {
            return NewNames.NONE;
        }
        VitessPosition from = VitessPosition.parse(start.position());
        VitessPosition end = Keyspace.now(shards);
        try {
            ShardWatch.requireReadable(keyspace, from);
            for (int place = 0; place < shards.size(); place++) {
                Keyspace.Shard shard = shards.get(place);
                String database =
                        shard.session().call("look for renamed tables", () -> MysqlCatalog.database(shard.session()));
                NameTrails own = trails.get(place);
                ShardDdl.scan(
                        new StreamSettings(keyspace.endpoint()),
                        shard.name(),
                        from.on(shard.name()),
                        end.on(shard.name()),
                        (text, after) -> own.read(new LoggedStatement(text, database)));
            }
        } catch (Unproven e) {
            return NewNames.NONE;
        } catch (PenstockException e) {
            if (e.code() == ErrorCode.POSITION_LOST) {
                return NewNames.NONE;
            }
            throw e;
        }
        Map<TableName, NewNames.Trail> agreed = new HashMap<>(trails.get(0).found());
        trails.forEach(shard -> agreed.entrySet().retainAll(shard.found().entrySet()));
        return new NewNames(agreed, end);
    }
}
