package io.penstock.sinks.engine;

import io.penstock.dialects.plain.PlainDatabase;
import io.penstock.dialects.plain.PlainTable;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.structure.Feature;
import io.penstock.model.structure.SchemaDifference;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What `verify` and `cutover` ask of a target. It connects for writing only when it has something to write. */
public interface TargetAudit extends ProgressReader {
    PlainDatabase plain();

    /** Returns a connection that may write, for setting counters. */
    PlainDatabase writablePlain();

    /** Returns what a table of a source with that plan's dialect is called here. */
    TableName nameOf(TableName table, TablePlan like);

    /** Returns the table as it is here, with its own columns for the delivered ones. */
    PlainTable tableOf(TablePlan plan);

    Translation translation(TablePlan table);

    /** Returns the defaults, counters, constraints and indexes among these features, by table, that its catalog does not show. They are from a server of that product. */
    List<SchemaDifference> lacks(Scope scope, Map<Long, List<Feature>> wanted, String product);

    /** Returns whether a job is connected, to write the rows of that lineage. */
    boolean hasWriter(String lineage);

    /** Tells every job, running or yet to start, not to rely on what it knows of these rows. */
    void mark(TablePlan table, Collection<RowKey> keys);

    /** Asks every job, running or yet to start, to read these linked rows again, and no others of their tables. The keys are spelled as the source spells them. */
    void doubt(Map<TableName, List<RowKey>> keys);

    /** Withdraws {@link #doubt} for all of the table's rows but these. */
    void keepDoubts(TableName table, Set<RowKey> keys);

    /** Returns whether a job has taken in every mark. */
    boolean marksAreHeard();

    /** Waits for the job's transaction to end, and keeps its next one waiting. */
    RepairTransaction beginRepair(TablePlan table);

    /** The kept columns are those whose values are noted before they are overwritten, by the printed name that their table has at the source. */
    ChangeWatch watchChanges(Map<String, List<String>> keptColumns);

    /** Returns whether someone else has emptied or replaced a table, which the job may have yet to notice. */
    boolean hasEmptiedTable();

    boolean isCutOver();

    /** Notes the cutover, after which no job can start on the target. */
    void noteCutover();

    /** Withdraws a cutover that has failed before the application could write. */
    void withdrawCutover();

    /** A transaction on one table, in which no trigger or foreign key acts. Closing it undoes what was not committed. */
    interface RepairTransaction extends AutoCloseable {
        Progress progress();

        void clear();

        void delete(List<RowKey> keys);

        void insert(List<Row> rows);

        /** Sets the horizon for a job that is yet to start. */
        void setHorizon(String horizon);

        void commit();

        @Override
        void close();
    }
}
