package io.penstock.connector.sql;

import io.penstock.api.ScopedChange;
import io.penstock.job.stream.ChangeLayout;
import io.penstock.job.stream.TableChange;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Makes a change a row of the declared fields, with the metadata after them. */
final class RowConverter implements MapFunction<ScopedChange, RowData> {
    private static final long serialVersionUID = 1L;

    private final List<Declaration.Field> fields;
    private final List<Metadata> metadata;

    private transient @Nullable ChangeLayout layout;
    private transient @Nullable List<Reader> readers;

    private record Reader(int place, Function<byte[], @Nullable Object> converter) {}

    RowConverter(List<Declaration.Field> fields, List<Metadata> metadata) {
        this.fields = fields;
        this.metadata = metadata;
    }

    @Override
    public RowData map(ScopedChange scoped) {
        TableChange change = (TableChange) scoped;
        List<Reader> byField = readersFor(change.layout());
        GenericRowData row = new GenericRowData(
                switch (change.kind()) {
                    case COPY, IN -> RowKind.INSERT;
                    case STAY -> RowKind.UPDATE_AFTER;
                    case OUT -> RowKind.DELETE;
                },
                fields.size() + metadata.size());
        for (int index = 0; index < fields.size(); index++) {
            Reader reader = byField.get(index);
            if (change.cells().hasValue(reader.place())) {
                Object value = reader.converter().apply(change.cells().cell(reader.place()));
                if (value == null) {
                    throw new SuppressRestartsException(change.unfit(
                            reader.place(),
                            fields.get(index).type().toString(),
                            "Declare it as STRING, or filter the row out."));
                }
                row.setField(index, value);
            }
        }
        for (int index = 0; index < metadata.size(); index++) {
            row.setField(fields.size() + index, metadata.get(index).of(change));
        }
        return row;
    }

    private List<Reader> readersFor(ChangeLayout current) {
        if (readers == null || !current.equals(layout)) {
            layout = current;
            readers = fields.stream()
                    .map(field -> {
                        int place = current.columns().indexOf(field.column());
                        return new Reader(
                                place,
                                FlinkValues.converter(
                                        field.type(), current.families().get(place)));
                    })
                    .toList();
        }
        return readers;
    }
}
