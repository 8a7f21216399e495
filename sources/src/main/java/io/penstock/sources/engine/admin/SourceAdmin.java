package io.penstock.sources.engine.admin;

import io.penstock.model.error.Findings;
import io.penstock.model.position.Position;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Blueprint;
import io.penstock.model.structure.Feature;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** What the command line asks of a source. Only {@link #remove} changes anything. */
public interface SourceAdmin extends AutoCloseable {
    /**
     * Returns the tables that a pattern can match, in order of their names: no views, partitions, system tables or Penstock's own.
     * Where schemas are databases, those in the URL's have an empty schema.
     */
    List<TableName> tables();

    /** Returns the quoted name, as a {@link TableRequest} takes it. */
    String sqlName(TableName table);

    NameRules naming();

    /** Plans the tables that have no problem. Unless they are for a one-off copy, it also checks that the log can be read. */
    List<TablePlan> plan(List<TableRequest> requests, Findings findings);

    /** Notes how the log would be read for the tables, once they have their links. */
    default void describeLog(List<TablePlan> tables, Findings findings) {}

    /**
     * Checks that a first start could begin.
     *
     * @param restart see {@code SourceEngine.begin}
     */
    void checkFirstStart(Scope scope, boolean restart, Findings findings);

    /** Checks that the source still keeps the log of a pipeline that has started. */
    void checkResume(Findings findings);

    /** Checks that the scope's awaited tables could be brought into the log. */
    default void checkAdmission(Scope scope, Findings findings) {}

    /** Returns a text that is equal to a target's only if both are the same table of the same server. */
    String identity(TablePlan table);

    /** Returns the source's own estimate of how many rows match, unless it has no statistics of the table. */
    OptionalLong estimateRows(TablePlan table);

    /** Forecasts a first copy of the tables. The result is empty if the source keeps its log until that has been read, or for ever. */
    default Optional<CopyForecast> forecastCopy(List<TablePlan> tables) {
        return Optional.empty();
    }

    /**
     * Returns the features as a {@link io.penstock.model.structure.Blueprint} has them. They are what the catalog shows now,
     * whatever the plans say.
     */
    Map<Long, List<Feature>> features(List<TablePlan> tables);

    /** Returns the tables' features, which may lack what a target of that level does not get. */
    default Map<Long, List<Feature>> features(List<TablePlan> tables, Blueprint.Level level) {
        return features(tables);
    }

    LinkCatalog links();

    ValueCatalog values();

    /** Returns a position that contains every transaction committed so far. */
    Position now();

    Status status();

    /**
     * Warns if the pipeline is so far behind that the source may soon drop its log, or fill its disk with it.
     *
     * @param unread the age of the oldest log that has not been read
     * @return sentences that end with the setting which prevents that, and that can follow a colon
     */
    default Optional<String> logWarning(Duration unread) {
        return Optional.empty();
    }

    /** Says how safe the sinks' position is, which is null until the copy is over. */
    default LogRetention logRetention(@Nullable Position ours) {
        return LogRetention.CLEAR;
    }

    /** Returns whether the table is a replica's copy of the one that a target knows by this identity. */
    default boolean replicates(TablePlan table, String identity) {
        return false;
    }

    /**
     * Returns false only if the stored position cannot have been read from this database, nor from one that it was made from.
     *
     * @param position of any engine; empty if there is none yet
     * @param notes the engine's own, if they were kept with the position
     */
    default boolean mayHaveGiven(String position, @Nullable String notes) {
        return true;
    }

    /** Describes what any pipeline keeps on this server, in a line for each object. */
    default List<String> keptForPipelines() {
        return List.of();
    }

    /** Drops what the pipeline made at the source, and says what it did. */
    List<String> remove();

    @Override
    void close();

    /**
     * How the pipeline looks from the source.
     *
     * @param clock the source's time
     * @param reading whether a job is connected to the log; null if the source cannot tell
     * @param retainedBytes how much log the source keeps for us; null if it keeps none
     * @param headroomBytes how much more it will keep before it gives up; null if there is no limit
     * @param obstacle what holds the pipeline up at the source, if anything does
     */
    record Status(
            Instant clock,
            @Nullable Boolean reading,
            @Nullable Long retainedBytes,
            @Nullable Long headroomBytes,
            @Nullable String obstacle) {}
}
