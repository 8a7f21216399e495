package io.penstock.connector.sql;

import io.penstock.connector.stream.Changelogs;
import io.penstock.connector.stream.LiveScope;
import io.penstock.connector.stream.Login;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.connector.source.DynamicTableSource;

/** {@code 'connector' = 'penstock'}: the matching rows of one table of a database. */
public final class LiveTableFactory extends ReadOnlyTableFactory {
    static final String IDENTIFIER = "penstock";

    private static final ConfigOption<String> WHERE = Options.text("where");

    @Override
    public String factoryIdentifier() {
        return IDENTIFIER;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of(Options.NAME, Options.URL, Options.TABLE);
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Stream.concat(Stream.of(WHERE), Options.PASSWORDS.stream()).collect(Collectors.toSet());
    }

    @Override
    DynamicTableSource createSource(Context context, ReadableConfig options) {
        Declaration declared = Declaration.of(context);
        LiveScope live = LiveScope.plan(
                options.get(Options.NAME),
                Login.endpoint(
                        options.get(Options.URL), context.getCatalogTable().getOptions()),
                List.of(new TableRequest(
                        options.get(Options.TABLE), options.get(WHERE), declared.columnNames(), List.of())));
        TablePlan table = live.scope().tables().get(0);
        declared.requireKeyOf(table);
        return new ChangelogTableSource(
                table,
                declared.fieldsOf(table),
                true,
                (environment, projected, naming) -> Changelogs.of(
                        environment,
                        new LiveScope(live.engine(), new Scope(live.scope().name(), List.of(projected))),
                        naming));
    }
}
