package io.penstock.sinks.sql.table;

import static java.util.Objects.requireNonNull;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.error.Shell;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.RowNames;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.engine.TableChanges;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sinks.engine.Translation;
import io.penstock.sinks.engine.Unfit;
import io.penstock.sinks.sql.value.Conversions;
import io.penstock.sinks.sql.value.ValueCheck;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Applies the pipeline's remedies to the values that a table of the target cannot hold. A key is never altered. */
public final class RowFitter implements Translation {
    private final TablePlan plan;
    private final Conversions conversions;
    private final Conversions ofKey;
    private final int[] checkedPlaces;
    private final TargetSettings settings;

    public RowFitter(TablePlan plan, Conversions conversions, TargetSettings settings) {
        this.plan = plan;
        this.conversions = conversions;
        this.ofKey = conversions.select(plan.output().key());
        this.checkedPlaces = IntStream.range(0, plan.output().columns().size())
                .filter(place -> conversions.at(place).check() != null)
                .toArray();
        this.settings = settings;
    }

    public List<Row> fit(List<Row> rows) {
        return checkedPlaces.length == 0 ? rows : rows.stream().map(this::fit).toList();
    }

    /** A key that the target cannot hold is not there. A delete of it could take the row whose key it would be rounded to. */
    public TableChanges fit(TableChanges changes) {
        boolean checksKey = plan.output().key().stream()
                .anyMatch(place -> conversions.at(place).check() != null);
        return new TableChanges(
                changes.truncated(),
                checksKey ? changes.removed().stream().filter(this::fits).toList() : changes.removed(),
                fit(changes.rows()),
                fit(changes.patches()));
    }

    @Override
    public Row expected(Row atSource) {
        try {
            return conversions.toSource(conversions.toTarget(fit(atSource)));
        } catch (PenstockException e) {
            return atSource;
        }
    }

    @Override
    public Row fromTarget(Row printed) {
        return conversions.toSource(printed);
    }

    @Override
    public RowKey onTarget(RowKey atSource) {
        return RowKey.of(atSource.table(), ofKey.toTarget(atSource.values()));
    }

    private boolean fits(RowKey key) {
        Row values = key.values();
        return IntStream.range(0, values.size()).allMatch(index -> {
            ValueCheck check = ofKey.at(index).check();
            return check == null || check.flawOf(values.cell(index)) == null;
        });
    }

    private Row fit(Row row) {
        // Looking at these cells alone leaves a row that fits as one line.
        Row checked = row.select(checkedPlaces);
        Row fitted = row;
        for (int index = 0; index < checkedPlaces.length; index++) {
            if (flawOf(checked, index, checkedPlaces[index]) != null) {
                fitted = fit(fitted, checkedPlaces[index]);
            }
        }
        return fitted;
    }

    private @Nullable Unfit flawOf(Row cells, int index, int place) {
        return cells.hasValue(index)
                ? requireNonNull(conversions.at(place).check()).flawOf(cells.cell(index))
                : null;
    }

    private Row fit(Row row, int place) {
        ValueCheck check = requireNonNull(conversions.at(place).check());
        Unfit flaw = flawOf(row, place, place);
        if (flaw == null) {
            return row;
        }
        boolean isKey = plan.output().key().contains(place);
        return switch (isKey ? Unfit.Remedy.STOP : settings.remedyFor(flaw)) {
            case SET_NULL -> row.with(place, Row.NULL);
            // What is left can have another flaw.
            case STRIP -> fit(row.with(place, check.withoutNul(row.cell(place))), place);
            case STOP -> throw refusal(row, place, flaw, isKey);
        };
    }

    private PenstockException refusal(Row row, int place, Unfit flaw, boolean isKey) {
        String column = plan.output().columns().get(place).name();
        String otherType = plan.onTarget().types().containsKey(column)
                ? "Give the column another type under `types`"
                : "Give the target's column a type that can";
        return new PenstockException(
                ErrorCode.UNFIT_VALUE,
                "Cannot write the column %s of %s of %s: the value is %s, so the target cannot hold it. %s, and run again. %s"
                        .formatted(
                                column,
                                RowNames.ofStored(plan, row).replace("\0", "\\0"),
                                plan.name(),
                                flaw.description(),
                                otherType,
                                isKey
                                        ? "A key is never altered, so otherwise filter the row out, or correct it at the source and copy that table again with `penstock run FILE --recopy %s`."
                                                .formatted(Shell.word(plan.name()))
                                        : "Or choose what to do under the target, as in `unfit-values: {%s: set-null}`, or with --unfit-values for a restore."
                                                .formatted(flaw.label())));
    }
}
