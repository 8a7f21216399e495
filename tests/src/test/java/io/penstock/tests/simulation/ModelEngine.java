package io.penstock.tests.simulation;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.RowLookup;
import io.penstock.model.feedback.RowSearch;
import io.penstock.model.position.Capabilities;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.scope.TableRecord;
import io.penstock.model.table.Renaming;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sources.engine.Admission;
import io.penstock.sources.engine.ChunkReader;
import io.penstock.sources.engine.FilterEvaluator;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.engine.NewNames;
import io.penstock.sources.engine.OneSnapshot;
import io.penstock.sources.engine.SourceEngine;
import io.penstock.sources.engine.TrailingChunkReader;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;

/** The model as a source. Like a slot, it can discard the log that has been confirmed. */
final class ModelEngine implements SourceEngine {
    static final Capabilities CAPABILITIES = new Capabilities(false);

    final ModelDatabase database;
    final Random random;
    final ModelLog.Images images;
    final boolean discardsLog;
    final int longestChunk;
    /** The region for which a filter raises an error, if there is one of that number. */
    final String unjudgeable;

    /** The positions that were asked of the server, and not read from its log. */
    final Set<Position> heads = Collections.newSetFromMap(new IdentityHashMap<>());

    private int oldest;
    private int begunAt;

    ModelEngine(ModelDatabase database, Random random) {
        this.database = database;
        this.random = random;
        this.images = ModelLog.Images.values()[random.nextInt(ModelLog.Images.values().length)];
        this.longestChunk = 1 + random.nextInt(5);
        this.unjudgeable = Integer.toString(random.nextInt(3 * ModelDatabase.REGIONS));
        this.discardsLog = random.nextBoolean();
    }

    boolean hasLogFrom(String position) {
        return ModelPosition.parse(position).transactions() >= oldest;
    }

    boolean hasRestartedLogSince(ModelPosition position) {
        return position.transactions() < begunAt;
    }

    void discardUpTo(int position) {
        oldest = discardsLog ? Math.max(oldest, position) : oldest;
    }

    @Override
    public Capabilities capabilities() {
        return CAPABILITIES;
    }

    @Override
    public Position.Format positions() {
        return ModelPosition.FORMAT;
    }

    @Override
    public boolean altersAhead() {
        return database.numbersColumns;
    }

    @Override
    public LogStart begin(Scope scope, boolean restart) {
        database.showUpTo(database.head());
        scope.tables().forEach(this::requireExactlyAsPlanned);
        oldest = database.head();
        begunAt = oldest;
        return new LogStart(Integer.toString(oldest), "");
    }

    @Override
    public LogReader openLog(Scope scope, LogStart start, Path spillDirectory) {
        int from = ModelPosition.parse(start.position()).transactions();
        if (from < oldest) {
            throw new PenstockException(
                    ErrorCode.POSITION_LOST,
                    "The log from %d is needed, but has been discarded up to %d.".formatted(from, oldest));
        }
        for (TablePlan plan : scope.tables()) {
            database.names.require(plan);
            ModelTable table = database.table(ModelNames.tableOf(plan), from);
            if (table.columns().stream()
                    .anyMatch(column ->
                            !plan.source().columnNames().contains(plan.history().nameNow(column))
                                    && !plan.history().nameNow(column).equals(Renaming.GONE))) {
                throw ScopeDefinition.schemaChanged(plan.name(), "it gained a column in log that was passed over");
            }
        }
        return new ModelLog(this, scope, from);
    }

    @Override
    public NewNames newNames(Map<TableName, TableRecord> tables, LogStart start) {
        Map<TableName, NewNames.Trail> trails = new HashMap<>();
        tables.keySet().stream()
                .filter(name -> !database.names.isCurrent(name))
                .forEach(name -> trails.put(
                        name,
                        new NewNames.Trail(
                                database.names.of(ModelNames.tableOf(name)),
                                database.numbersColumns ? List.of() : List.of(name))));
        return new NewNames(trails, new ModelPosition(database.head()));
    }

    @Override
    public Admission admit(Scope scope, Path spillDirectory) {
        Position earliest = new ModelPosition(database.head());
        return new Admission() {
            @Override
            public Position earliest() {
                return earliest;
            }

            @Override
            public Optional<String> joinAt(LogStart reached, List<TablePlan> tables) {
                tables.forEach(ModelEngine.this::requireExactlyAsPlanned);
                return random.nextInt(5) == 0 ? Optional.empty() : Optional.of(reached.notes());
            }
        };
    }

    @Override
    public TrailingChunkReader openTrailingReader(Position reached, List<TablePlan> tables, Path spillDirectory) {
        return new ModelQueries(this, ((ModelPosition) reached).transactions());
    }

    @Override
    public ChunkReader openChunkReader() {
        return new ModelQueries(this, 0);
    }

    @Override
    public FilterEvaluator openEvaluator() {
        return new ModelQueries(this, 0);
    }

    @Override
    public RowLookup openLookup() {
        return new ModelQueries(this, 0);
    }

    @Override
    public RowSearch openSearch() {
        return new ModelSearch(this);
    }

    @Override
    public OneSnapshot openSnapshot(List<TablePlan> tables, int readers) {
        throw new UnsupportedOperationException();
    }

    @Override
    public SourceAdmin openAdmin() {
        throw new UnsupportedOperationException("Only the command line asks for it");
    }

    private void requireExactlyAsPlanned(TablePlan plan) {
        database.names.require(plan);
        ModelTable table = database.table(ModelNames.tableOf(plan), database.head());
        if (!table.isExactlyAsPlanned(plan)
                || (database.numbersColumns && !table.origins().equals(plan.origins()))) {
            throw ScopeDefinition.schemaChanged(plan.name(), "it has changed since its plan");
        }
    }
}
