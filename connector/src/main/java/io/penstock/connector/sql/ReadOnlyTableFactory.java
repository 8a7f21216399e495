package io.penstock.connector.sql;

import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;

/** A connector that never throws into Flink's hands, but gives a {@link RefusedTable}. */
abstract class ReadOnlyTableFactory implements DynamicTableSourceFactory, DynamicTableSinkFactory {
    /** The options have been checked against those that the factory names. */
    abstract DynamicTableSource createSource(Context context, ReadableConfig options);

    @Override
    public final DynamicTableSource createDynamicTableSource(Context context) {
        return RefusedTable.unless(() -> {
            FactoryUtil.TableFactoryHelper helper = FactoryUtil.createTableFactoryHelper(this, context);
            helper.validate();
            return createSource(context, helper.getOptions());
        });
    }

    @Override
    public final DynamicTableSink createDynamicTableSink(Context context) {
        return RefusedTable.asSink(context.getObjectIdentifier());
    }
}
