package io.penstock.cli.verify;

import io.penstock.model.mask.ColumnMask;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.Column;
import io.penstock.model.table.PortableType;
import io.penstock.model.table.PortableType.Family;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.TargetAudit;
import io.penstock.sinks.engine.Translation;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Spells a table's rows, from either side, so that they are equal if, and only if, the target's is right. */
public final class RowSpelling {
    private final Translation translation;

    /** By place, the type of each column whose text may differ between the sides. */
    private final Map<Integer, PortableType> byValue = new HashMap<>();

    /** The masked columns that the target computes from masked values, which the source knows nothing of. */
    private final Set<Integer> computed = new HashSet<>();

    public RowSpelling(TablePlan plan, TargetAudit target) {
        this.translation = target.translation(plan);
        List<Column> atTarget = target.tableOf(plan).columns();
        boolean alike = plan.isIn(target.plain().dialect());
        for (int place = 0; place < atTarget.size(); place++) {
            Column from = plan.output().columns().get(place);
            Column to = atTarget.get(place);
            ColumnMask mask = plan.concealment().maskOf(from.name());
            if (mask != null && to.generation() != null) {
                computed.add(place);
            } else if (mask != null && mask.rewritesJson()) {
                byValue.put(place, PortableType.of(Family.JSON));
                continue;
            }
            if (alike && from.type().equals(to.type())) {
                continue;
            }
            if (from.portable().family() == Family.JSON || to.portable().family() == Family.JSON) {
                // JSON as text keeps the log's spacing. A key must stay fit to look a row up by.
                if (!plan.output().key().contains(place)) {
                    byValue.put(place, PortableType.of(Family.JSON));
                }
            } else if (!alike || to.portable().isBounded()) {
                // A wider type can add zeros.
                byValue.put(place, from.portable());
            }
        }
    }

    public Row ofSource(Row printed) {
        return spell(translation.expected(printed));
    }

    public Row ofTarget(Row printed) {
        return spell(translation.fromTarget(printed));
    }

    /** Returns a spelled key in the form in which the target looks it up. */
    RowKey onTarget(RowKey key) {
        return translation.onTarget(key);
    }

    private Row spell(Row row) {
        if (byValue.isEmpty() && computed.isEmpty()) {
            return row;
        }
        byte[][] cells = new byte[row.size()][];
        Arrays.setAll(cells, row::cell);
        byValue.forEach((place, type) -> {
            String text = row.text(place);
            if (text != null) {
                cells[place] = Row.cellOf(PortableText.of(type, text));
            }
        });
        computed.forEach(place -> cells[place] = Row.NULL);
        return new Row(cells);
    }
}
