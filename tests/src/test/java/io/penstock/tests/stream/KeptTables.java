package io.penstock.tests.stream;

import java.util.Arrays;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.legacy.SinkFunctionProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** {@code 'connector' = 'kept'}: a {@link Kept} sink by its {@code 'id'}. Like a database, it takes deletes by key and no UPDATE_BEFORE. */
public final class KeptTables implements DynamicTableSinkFactory {
    private static final ConfigOption<String> ID =
            ConfigOptions.key("id").stringType().noDefaultValue();

    @Override
    public String factoryIdentifier() {
        return "kept";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of(ID);
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        return new Table(
                context.getCatalogTable().getOptions().get(ID.key()),
                context.getPhysicalRowDataType(),
                context.getPrimaryKeyIndexes());
    }

    private record Table(String id, DataType type, int[] key) implements DynamicTableSink {
        @Override
        public ChangelogMode getChangelogMode(ChangelogMode requested) {
            return ChangelogMode.upsert(true);
        }

        @Override
        public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
            return SinkFunctionProvider.of(new Rows(id, context.createDataStructureConverter(type), key), 1);
        }

        @Override
        public DynamicTableSink copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return id;
        }
    }

    private static final class Rows extends Kept<RowData> {
        private final DynamicTableSink.DataStructureConverter converter;
        private final int[] key;

        Rows(String id, DynamicTableSink.DataStructureConverter converter, int[] key) {
            super(id);
            this.converter = converter;
            this.key = key;
        }

        @Override
        public void invoke(RowData data, Context context) {
            Row row = (Row) converter.toExternal(data);
            put(
                    print(Arrays.stream(key).mapToObj(row::getField)),
                    row.getKind() == RowKind.DELETE
                            ? null
                            : print(IntStream.range(0, row.getArity()).mapToObj(row::getField)));
        }
    }
}
