package io.penstock.sinks.sql.audit;

import io.penstock.dialects.Session;
import io.penstock.dialects.plain.PlainDatabase;
import io.penstock.dialects.plain.PlainTable;
import io.penstock.model.row.RowKey;
import io.penstock.model.scope.Scope;
import io.penstock.model.scope.ScopeDefinition;
import io.penstock.model.structure.Feature;
import io.penstock.model.structure.SchemaDifference;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.BuildStatus;
import io.penstock.sinks.engine.ChangeWatch;
import io.penstock.sinks.engine.Progress;
import io.penstock.sinks.engine.TargetAudit;
import io.penstock.sinks.engine.Translation;
import io.penstock.sinks.sql.database.TargetDatabase;
import io.penstock.sinks.sql.ledger.Ledger;
import io.penstock.sinks.sql.stamp.TableStamps;
import io.penstock.sinks.sql.table.TargetRefusals;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a SQL target on one connection, and mends it on another. */
public final class SqlTargetAudit implements TargetAudit {
    /** This name stands in place of a lineage, so that the mending connection does not pass for a job. */
    private static final String NO_JOB = "repair";

    private final Supplier<TargetDatabase> writers;
    private final TargetDatabase reader;
    private final Session session;
    private @Nullable TargetDatabase writer;

    public SqlTargetAudit(TargetDatabase reader, Supplier<TargetDatabase> writers) {
        this.writers = writers;
        this.reader = reader;
        this.session = reader.session();
        session.handTo("read the progress row", () -> {
            reader.requireProgressAccess();
            return reader;
        });
    }

    @Override
    public Optional<Progress> progress() {
        return session.call("read the progress row", reader.progress()::read);
    }

    @Override
    public BuildStatus building() {
        return session.call("read what is left to build", new Ledger(reader)::status);
    }

    @Override
    public PlainDatabase plain() {
        return reader.plain();
    }

    @Override
    public PlainDatabase writablePlain() {
        return writer().plain();
    }

    @Override
    public TableName nameOf(TableName table, TablePlan like) {
        return reader.nameOf(table, like);
    }

    @Override
    public PlainTable tableOf(TablePlan plan) {
        return tableOf(reader, plan);
    }

    static PlainTable tableOf(TargetDatabase database, TablePlan plan) {
        TableName name = database.nameOf(plan);
        List<Column> present = database.plain().columns(name);
        // MySQL's names know no case.
        List<Column> columns = plan.output().columns().stream()
                .map(wanted -> Stream.concat(
                                present.stream().filter(column -> column.name().equals(wanted.name())),
                                present.stream().filter(column -> column.name().equalsIgnoreCase(wanted.name())))
                        .findFirst()
                        .orElseThrow(() -> TargetRefusals.missingColumn(plan, wanted)))
                .toList();
        return new PlainTable(name, columns, plan.output().key());
    }

    @Override
    public Translation translation(TablePlan table) {
        return session.call("inspect " + table.name(), () -> reader.inspect(table))
                .fitter();
    }

    @Override
    public List<SchemaDifference> lacks(Scope scope, Map<Long, List<Feature>> wanted, String product) {
        boolean isOneProduct = product.equals(plain().product());
        return session.call(
                "compare the schemas", () -> new FeatureComparison(reader, scope, isOneProduct).differences(wanted));
    }

    @Override
    public boolean hasWriter(String lineage) {
        return session.call("look for the job's connection", () -> reader.hasWriter(lineage));
    }

    @Override
    public void mark(TablePlan table, Collection<RowKey> keys) {
        writer().session()
                .run(
                        "mark the rows to repair",
                        () -> new AuditTable(writer())
                                .addMarks(stored().lineage(), marks -> keys.forEach(key -> marks.add(table, key))));
    }

    @Override
    public void doubt(Map<TableName, List<RowKey>> keys) {
        writer().session()
                .run(
                        "hand the rows to repair to the job",
                        () -> new DoubtsTable(writer()).replace(stored().lineage(), keys));
    }

    @Override
    public void keepDoubts(TableName table, Set<RowKey> keys) {
        writer().session().run("note the rows that are repaired", () -> new DoubtsTable(writer()).retain(table, keys));
    }

    @Override
    public boolean marksAreHeard() {
        return entry().filter(entry -> entry.heard() >= entry.marked()).isPresent();
    }

    @Override
    public RepairTransaction beginRepair(TablePlan table) {
        return writer().session()
                .call("repair " + table.name(), () -> new SqlRepairTransaction(writer(), table, stored().lineage()));
    }

    @Override
    public ChangeWatch watchChanges(Map<String, List<String>> keptColumns) {
        return writer().session()
                .call("watch for changed rows", () -> new SqlChangeWatch(writer(), stored().lineage(), keptColumns));
    }

    @Override
    public boolean hasEmptiedTable() {
        ScopeDefinition definition = ScopeDefinition.parse(stored().definition());
        return !session.call("inspect the tables", () -> new TableStamps(reader).outdate(definition))
                .equals(definition);
    }

    @Override
    public boolean isCutOver() {
        return session.call("look for a cutover", () -> new AuditTable(reader).isCutOver(progress()));
    }

    @Override
    public void noteCutover() {
        writer().session().run("note the cutover", () -> new AuditTable(writer()).noteCutover(stored().lineage()));
    }

    @Override
    public void withdrawCutover() {
        writer().session()
                .run(
                        "withdraw the cutover",
                        () -> new AuditTable(writer()).withdrawCutover(stored().lineage(), () -> {}));
    }

    @Override
    public void close() {
        session.close();
        if (writer != null) {
            writer.session().close();
        }
    }

    private Optional<AuditTable.Entry> entry() {
        return session.call("read the repair marks", () -> new AuditTable(reader).read(stored().lineage()));
    }

    private Progress stored() {
        return progress().orElseThrow(() -> Progress.diverged("its progress row has been removed"));
    }

    private TargetDatabase writer() {
        if (writer == null) {
            TargetDatabase opened = writers.get();
            writer = opened.session().handTo("prepare to write", () -> {
                opened.becomeWriter(NO_JOB);
                return opened;
            });
        }
        return writer;
    }
}
