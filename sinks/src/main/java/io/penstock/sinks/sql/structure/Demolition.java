package io.penstock.sinks.sql.structure;

import io.penstock.model.table.TableName;
import io.penstock.sinks.sql.database.BuildStep.Kind;
import io.penstock.sinks.sql.database.StepExecutor;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.ledger.Entry;
import io.penstock.sinks.sql.ledger.Entry.FeatureKey;
import io.penstock.sinks.sql.ledger.Entry.State;
import io.penstock.sinks.sql.ledger.Ledger;
import io.penstock.sinks.sql.stamp.TableStamps;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Drops what Penstock has built, and first whatever of its own rests on that. It is for a caller that keeps the job's writes away, and never commits. */
final class Demolition {
    private static final Logger LOG = LoggerFactory.getLogger(Demolition.class);

    private final TargetDatabase database;
    private final StepExecutor executor;
    private final Ledger ledger;
    private final Set<FeatureKey> begun = new HashSet<>();
    private final List<Entry> ours;

    Demolition(TargetDatabase database) throws SQLException {
        this.database = database;
        this.executor = database.stepExecutor();
        this.ledger = new Ledger(database);
        this.ours = ledger.ours().stream()
                .filter(entry -> entry.kind() != Kind.KEY
                        && entry.kind() != Kind.PARTITION
                        && !(entry.kind().isWorded() && entry.drop().isEmpty()))
                .sorted(Comparator.comparing(entry -> -Job.rankOf(entry.kind())))
                .toList();
    }

    /** Drops the entries that pass, and returns whether there was any. Those that the source still has become pending. */
    boolean drop(Predicate<Entry> which) throws SQLException {
        boolean any = false;
        for (Entry entry : ours) {
            if (which.test(entry) && begun.add(entry.key())) {
                dropAllOn(entry);
                dropAlone(entry);
                any = true;
            }
        }
        return any;
    }

    /** Drops whatever rests on the base, which itself stays. */
    void dropAllOn(Entry base) throws SQLException {
        begun.add(base.key());
        drop(entry -> Job.dependsOn(entry, base) || restsOn(entry, base));
    }

    /** Returns the tables of which something has been dropped, by their names at the source. */
    Set<TableName> tables() {
        return begun.stream().map(FeatureKey::source).collect(Collectors.toSet());
    }

    private boolean restsOn(Entry entry, Entry base) {
        TableName table = base.key().source();
        if (base.kind() == Kind.NOT_NULL) {
            // An identity column cannot take NULL.
            return entry.kind() == Kind.DEFAULT
                    && entry.key().source().equals(table)
                    && entry.name().equals(base.name())
                    && entry.key().feature().startsWith("the sequence");
        } else if (entry.kind() != Kind.FOREIGN_KEY || !(base.kind().isIndex() || base.kind() == Kind.KEY)) {
            return false;
        }
        Predicate<List<String>> covered = base.uses().columns()::containsAll;
        return executor.indexesForeignKeys()
                ? entry.reads(table, covered)
                : base.kind() != Kind.INDEX
                        && entry.uses().reads().stream()
                                .anyMatch(read -> read.table().equals(table) && covered.test(read.columns()));
    }

    private void dropAlone(Entry entry) throws SQLException {
        boolean worded = entry.kind().isWorded();
        Optional<String> sql =
                worded ? Optional.of(entry.drop()) : executor.dropSql(entry.kind(), entry.table(), entry.name());
        if (sql.isPresent()) {
            LOG.info("Dropping {}", entry.what());
            new TableStamps(database).keepThrough(entry.key().source(), entry.table(), () -> {
                if (worded) {
                    dropWorded(entry);
                } else {
                    database.session().execute(sql.get());
                }
            });
        }
        if (entry.state() == State.DROPPING || entry.state() == State.UNDROPPED) {
            ledger.delete(List.of(entry.key()));
        } else {
            ledger.put(entry.in(State.PENDING, false));
        }
    }

    /** The object may have gone with something else, or never have been made. */
    private void dropWorded(Entry entry) throws SQLException {
        SQLException refusal = Attempts.refusalOf(database, () -> executor.execute(entry.step(entry.drop())));
        if (refusal != null && !executor.isAboutMissing(refusal)) {
            throw refusal;
        }
    }
}
