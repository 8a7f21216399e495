package io.penstock.cli.verify;

import io.penstock.dialects.plain.PlainDatabase;
import io.penstock.dialects.plain.PlainTable;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.PortableType.Family;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.TargetAudit;
import io.penstock.sinks.stream.StreamRows;
import java.util.Collection;
import java.util.Set;
import java.util.function.Consumer;

/** A table as its target holds it. Its rows are spelled so that they equal the source's if, and only if, they are right. */
interface HeldTable {
    void scan(Consumer<Row> rows);

    /** Finds rows by keys that have been spelled. It may find rows whose keys the target merely holds equal to them. */
    void find(Collection<RowKey> keys, Consumer<Row> rows);

    /** Spells a row that the source has printed. */
    Row ofSource(Row printed);

    /** Returns a spelled key in the form in which the target looks it up. */
    RowKey onTarget(RowKey key);

    /** A table in a database. */
    record InDatabase(PlainDatabase database, PlainTable table, RowSpelling spelling) implements HeldTable {
        InDatabase(TablePlan plan, TargetAudit audit) {
            this(audit.plain(), audit.tableOf(plan), new RowSpelling(plan, audit));
        }

        @Override
        public void scan(Consumer<Row> rows) {
            database.scan(table, row -> rows.accept(spelling.ofTarget(row)));
        }

        @Override
        public void find(Collection<RowKey> keys, Consumer<Row> rows) {
            database.find(
                    table, keys.stream().map(this::onTarget).toList(), row -> rows.accept(spelling.ofTarget(row)));
        }

        @Override
        public Row ofSource(Row printed) {
            return spelling.ofSource(printed);
        }

        @Override
        public RowKey onTarget(RowKey key) {
            return spelling.onTarget(key);
        }
    }

    /** A table as a stream's events leave it. */
    record InStream(TablePlan plan, StreamRows events) implements HeldTable {
        @Override
        public void scan(Consumer<Row> rows) {
            events.scan(row -> rows.accept(spell(row)));
        }

        @Override
        public void find(Collection<RowKey> keys, Consumer<Row> rows) {
            events.find(keys, row -> rows.accept(spell(row)));
        }

        @Override
        public Row ofSource(Row printed) {
            return spell(events.expected(printed));
        }

        @Override
        public RowKey onTarget(RowKey key) {
            return key;
        }

        /** A log and a query can print one document or one float differently. */
        private Row spell(Row row) {
            Row spelled = row;
            for (int place = 0; place < row.size(); place++) {
                PortableType type = plan.output().columns().get(place).portable();
                boolean mayDiffer =
                        Set.of(Family.JSON, Family.FLOAT, Family.DOUBLE).contains(type.family());
                String text = mayDiffer && !plan.output().key().contains(place) ? row.text(place) : null;
                spelled = text == null ? spelled : spelled.with(place, Row.cellOf(PortableText.of(type, text)));
            }
            return spelled;
        }
    }
}
