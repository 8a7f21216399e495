package io.penstock.connector.sql;

import static java.util.Objects.requireNonNull;

import io.penstock.connector.stream.Login;
import io.penstock.job.engines.Engines;
import io.penstock.job.pipeline.Pipeline;
import io.penstock.model.access.Endpoint;
import io.penstock.model.codec.Digest;
import io.penstock.model.error.Findings;
import io.penstock.model.table.Column;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableRequest;
import io.penstock.model.table.TableSchema;
import io.penstock.sources.engine.admin.SourceAdmin;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogDatabaseImpl;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.factories.FactoryUtil;

/** A source's tables, as they are when they are asked for. Each of its schemas is a database here. */
final class SourceCatalog extends ReadOnlyCatalog {
    private final String name;
    private final String prefix;
    private final Map<String, String> login;
    private final Runnable optionsCheck;
    private String defaultDatabase = TableName.PUBLIC;

    /** The prefix starts the {@code name} of each table. */
    SourceCatalog(String name, String prefix, Map<String, String> login, Runnable optionsCheck) {
        super(name);
        this.name = name;
        this.prefix = prefix;
        this.login = Map.copyOf(login);
        this.optionsCheck = optionsCheck;
    }

    /** Nothing is refused before this, since Flink adds the options, and a password in the URL, to a factory's errors. */
    @Override
    public void open() {
        optionsCheck.run();
        boolean hasPublic = tables().stream().anyMatch(table -> table.schema().equals(TableName.PUBLIC));
        defaultDatabase = hasPublic ? TableName.PUBLIC : endpoint().database();
    }

    @Override
    public String getDefaultDatabase() {
        return defaultDatabase;
    }

    @Override
    public List<String> listDatabases() {
        return Stream.concat(Stream.of(defaultDatabase), tables().stream().map(this::databaseOf))
                .distinct()
                .sorted()
                .toList();
    }

    @Override
    public boolean databaseExists(String database) {
        return database.equals(defaultDatabase) || listDatabases().contains(database);
    }

    @Override
    public CatalogDatabase getDatabase(String database) throws DatabaseNotExistException {
        if (!databaseExists(database)) {
            throw new DatabaseNotExistException(name, database);
        }
        return new CatalogDatabaseImpl(Map.of(), null);
    }

    @Override
    public List<String> listTables(String database) throws DatabaseNotExistException {
        getDatabase(database);
        return tables().stream()
                .filter(table -> databaseOf(table).equals(database))
                .map(TableName::name)
                .toList();
    }

    @Override
    public boolean tableExists(ObjectPath path) {
        return ask(admin -> find(admin, path)).isPresent();
    }

    @Override
    public CatalogBaseTable getTable(ObjectPath path) throws TableNotExistException {
        return ask(admin -> find(admin, path).map(table -> describe(admin, table)))
                .orElseThrow(() -> new TableNotExistException(name, path));
    }

    private Optional<TableName> find(SourceAdmin admin, ObjectPath path) {
        return admin.tables().stream()
                .filter(table -> databaseOf(table).equals(path.getDatabaseName())
                        && table.name().equals(path.getObjectName()))
                .findFirst();
    }

    /** A server that is not ready to be read can still be looked at, so only the table's own problem counts. */
    private CatalogBaseTable describe(SourceAdmin admin, TableName table) {
        Findings findings = new Findings();
        String sqlName = admin.sqlName(table);
        List<TablePlan> plans = admin.plan(List.of(new TableRequest(sqlName, null, List.of(), List.of())), findings);
        if (plans.isEmpty()) {
            findings.throwFirstProblem();
        }
        TableSchema source = plans.get(0).output();
        Schema.Builder schema = Schema.newBuilder();
        source.columns().forEach(column -> schema.column(column.name(), FlinkTypes.of(column)));
        schema.primaryKey(source.keyColumns().stream().map(Column::name).toList());
        Map<String, String> options = new HashMap<>(login);
        options.put(FactoryUtil.CONNECTOR.key(), LiveTableFactory.IDENTIFIER);
        options.put(Options.TABLE.key(), sqlName);
        options.put(Options.NAME.key(), streamName(table));
        return CatalogTable.newBuilder().schema(schema.build()).options(options).build();
    }

    /** A name that had to be cut or respelled could be another table's too, and so ends in a digest. */
    private String streamName(TableName table) {
        String plain = prefix + "_" + table.name();
        if (databaseOf(table).equals(defaultDatabase)
                && plain.matches("[a-z0-9_]{1,%d}".formatted(Pipeline.MAX_NAME_LENGTH))) {
            return plain;
        }
        String digest =
                "_" + HexFormat.of().toHexDigits((int) Digest.of(List.of(prefix, table.schema(), table.name())));
        String respelled = plain.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9_]", "_");
        return respelled.substring(0, Math.min(respelled.length(), Pipeline.MAX_NAME_LENGTH - digest.length()))
                + digest;
    }

    private String databaseOf(TableName table) {
        return table.qualified(endpoint().database()).schema();
    }

    private Endpoint endpoint() {
        return Login.endpoint(requireNonNull(login.get(Options.URL.key())), login);
    }

    private List<TableName> tables() {
        return ask(SourceAdmin::tables);
    }

    private <T> T ask(Function<SourceAdmin, T> question) {
        return Options.explained(() -> {
            try (SourceAdmin admin = Engines.source(endpoint(), "catalog").openAdmin()) {
                return question.apply(admin);
            }
        });
    }
}
