package io.penstock.connector.sql;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.factories.CatalogFactory;
import org.apache.flink.table.factories.FactoryUtil;

/** {@code 'type' = 'penstock'}. */
public final class SourceCatalogFactory implements CatalogFactory {
    @Override
    public String factoryIdentifier() {
        return LiveTableFactory.IDENTIFIER;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of(Options.URL);
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Stream.concat(Stream.of(Options.NAME), Options.PASSWORDS.stream())
                .collect(Collectors.toSet());
    }

    @Override
    public Catalog createCatalog(Context context) {
        Map<String, String> login = new HashMap<>(context.getOptions());
        login.keySet()
                .retainAll(Stream.concat(Stream.of(Options.URL), Options.PASSWORDS.stream())
                        .map(ConfigOption::key)
                        .toList());
        return new SourceCatalog(
                context.getName(),
                context.getOptions().getOrDefault(Options.NAME.key(), context.getName()),
                login,
                () -> FactoryUtil.createCatalogFactoryHelper(this, context).validate());
    }
}
