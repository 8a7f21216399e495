package io.penstock.sources.vitess.copy;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Position;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.mysql.shared.query.ShardSnapshots;
import io.penstock.sources.vitess.keyspace.Keyspace;
import io.penstock.sources.vitess.keyspace.VitessPosition;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** Takes a snapshot on each serving shard. A shard that no longer serves has handed all of its rows on. */
public final class VitessSnapshots extends ShardSnapshots {
    /** Tablets end long transactions, and wait for open ones before a reparent. */
    private static final Duration SHORT_LIFETIME = Duration.ofSeconds(3);

    private final Keyspace keyspace;

    // This is what the stream has given of shards that a snapshot lacked. If a later snapshot lacks them too, they are
    // retired and not new.
    private VitessPosition ofOtherShards = VitessPosition.NONE;

    /** Takes the keyspace over. */
    public VitessSnapshots(Keyspace keyspace) {
        super(keyspace, SHORT_LIFETIME);
        this.keyspace = keyspace;
    }

    @Override
    protected Begun beginOnAll() {
        List<Keyspace.Shard> shards = keyspace.shards();
        VitessPosition visible = Keyspace.visible(shards);
        for (Keyspace.Shard shard : shards) {
            shard.session().run("take a snapshot of the shard " + shard.name(), () -> {
                shard.session().execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
                beginOn(shard.session());
            });
        }
        VitessPosition retired = ofOtherShards;
        // vtgate begins a shard's transaction with its first query, which is the one for the horizon.
        return new Begun(
                shards.stream().map(Keyspace.Shard::session).toList(),
                transaction -> sees(visible, retired, VitessPosition.of(transaction)),
                Keyspace.now(shards));
    }

    /** A tablet may have ended the transaction itself. */
    @Override
    protected void rollBack(List<Session> sessions) {
        try {
            for (Session session : sessions) {
                session.execute("ROLLBACK");
            }
        } catch (SQLException e) {
            keyspace.forgetSessions();
        }
    }

    @Override
    protected PenstockException failure(Session session, TablePlan table, String rows, SQLException cause) {
        // The next start tells this from a column that was dropped.
        return MysqlErrors.is(cause, MysqlErrors.UNKNOWN_COLUMN)
                ? new PenstockException(
                        ErrorCode.UNREACHABLE,
                        "Cannot read a row of %s back: a shard lacks one of its columns. Let the ALTER TABLE finish on every shard."
                                .formatted(table.name()),
                        cause)
                : super.failure(session, table, rows, cause);
    }

    @Override
    public boolean shows(Position position) {
        return keyspace.shows((VitessPosition) position);
    }

    private boolean sees(VitessPosition visible, VitessPosition retired, VitessPosition wanted) {
        boolean seen = wanted.byShard().entrySet().stream()
                .allMatch(shard -> (visible.byShard().containsKey(shard.getKey()) ? visible : retired)
                        .on(shard.getKey())
                        .contains(shard.getValue()));
        if (!seen && !visible.byShard().keySet().containsAll(wanted.byShard().keySet())) {
            ofOtherShards = ofOtherShards.union(wanted);
        }
        return seen;
    }
}
