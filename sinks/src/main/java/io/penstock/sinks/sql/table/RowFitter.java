package io.penstock.sinks.sql.table;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.TableChanges;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sinks.engine.Unfit;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Applies the pipeline's remedies to the values that a table of the target cannot hold. A key is never altered. */
public final class RowFitter {
    private final TablePlan plan;
    private final Map<Integer, ValueCheck> checks;
    private final int[] places;
    private final ValueCheck[] checksInOrder;
    private final TargetSettings settings;

    /** The checks come by place in a delivered row, for the columns that need one. */
    public RowFitter(TablePlan plan, Map<Integer, ValueCheck> checks, TargetSettings settings) {
        this.plan = plan;
        this.checks = checks;
        this.places =
                checks.keySet().stream().mapToInt(Integer::intValue).sorted().toArray();
        this.checksInOrder = Arrays.stream(places).mapToObj(checks::get).toArray(ValueCheck[]::new);
        this.settings = settings;
    }

    public List<Row> fit(List<Row> rows) {
        return checks.isEmpty() ? rows : rows.stream().map(this::fit).toList();
    }

    /** A key that the target cannot hold is not there, and needs no delete. */
    public TableChanges fit(TableChanges changes) {
        boolean checksKey = plan.output().key().stream().anyMatch(checks::containsKey);
        return new TableChanges(
                changes.truncated(),
                checksKey ? changes.removed().stream().filter(this::fits).toList() : changes.removed(),
                fit(changes.rows()),
                fit(changes.patches()));
    }

    private boolean fits(RowKey key) {
        Row values = key.values();
        return IntStream.range(0, values.size()).allMatch(index -> {
            ValueCheck check = checks.get(plan.output().key().get(index));
            return check == null || check.flawOf(values.cell(index)) == null;
        });
    }

    private Row fit(Row row) {
        Row fitted = row;
        for (int index = 0; index < places.length; index++) {
            int place = places[index];
            ValueCheck check = checksInOrder[index];
            Unfit flaw = row.hasValue(place) ? check.flawOf(row.cell(place)) : null;
            if (flaw != null) {
                boolean isKey = plan.output().key().contains(place);
                fitted = fitted.with(
                        place,
                        switch (isKey ? Unfit.Remedy.STOP : settings.remedyFor(flaw)) {
                            case SET_NULL -> Row.NULL;
                            case STRIP -> check.withoutNul(row.cell(place));
                            case STOP -> throw refusal(row, place, flaw, isKey);
                        });
            }
        }
        return fitted;
    }

    private PenstockException refusal(Row row, int place, Unfit flaw, boolean isKey) {
        return new PenstockException(
                ErrorCode.UNFIT_VALUE,
                "Cannot write the column %s of %s of %s: the value is %s, which the target cannot hold. %s"
                        .formatted(
                                plan.output().columns().get(place).name(),
                                plan.describe(row).replace("\0", "\\0"),
                                plan.name(),
                                flaw.description(),
                                isKey
                                        ? "A key is never altered, so correct it at the source or filter the row out. "
                                                + PenstockException.START_OVER
                                        : "Choose what to do under the target, as in `unfit-values: {%s: set-null}`, or with --unfit-values for a restore, and run again."
                                                .formatted(flaw.label())));
    }
}
