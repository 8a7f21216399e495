package io.penstock.sinks.mysql.ddl;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.mysql.structure.TablePart;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableSchema;
import io.penstock.sinks.mysql.write.ColumnMapper;
import io.penstock.sinks.sql.database.BuildStep;
import io.penstock.sinks.sql.database.BuildStep.Kind;
import io.penstock.sinks.sql.database.BuildStep.Maker;
import java.sql.SQLException;
import java.util.List;

/** Decides which of a table's comments, options, expressions and partitions the target gets. {@link PartAlterer} takes the steps. */
record MysqlPartSql(Session session, ColumnMapper mapper) {
    List<BuildStep> of(Maker maker, TablePart part) throws SQLException {
        return switch (part.kind()) {
            case COLLATION -> List.of(collation(maker, part.sql()));
            case COMMENT, OPTIONS ->
                List.of(maker.atOnce(Kind.TABLE_OPTIONS, PartAlterer.namesOf(part.sql()), part.sql()));
            case COLUMN_COMMENT -> List.of(maker.atOnce(Kind.COLUMN_COMMENT, part.name(), part.sql()));
            case GENERATION -> List.of(generation(maker, part));
            case PARTITIONING -> List.of(partitioning(maker, part));
            case PARTITIONS ->
                new PartAlterer(session, maker.table())
                                .partitions()
                                .filter(Partitions::canRefuse)
                                .isPresent()
                        ? List.of(maker.atOnce(Kind.PARTITION_ROOM, "", part.sql()))
                        : List.of();
        };
    }

    private BuildStep collation(Maker maker, String sql) throws SQLException {
        Tokens tokens = Tokens.of(sql);
        return tokens.at(0).is("COLLATE") && !mapper.hasCollation(tokens.at(2).text())
                ? maker.leftOut("the target has no " + tokens.at(2).text())
                : maker.atOnce(Kind.TABLE_OPTIONS, PartAlterer.namesOf(sql), sql);
    }

    private BuildStep generation(Maker maker, TablePart part) throws SQLException {
        if (part.ofMariaDb() != MysqlConnector.isMariaDb(session)) {
            return maker.leftOut("MySQL and MariaDB could compute different values from it");
        } else if (keyOf(maker.plan()).contains(part.name())) {
            return maker.leftOut("Penstock writes the columns of a key itself");
        } else if (!keepTheirTypes(maker.plan(), part.columns())) {
            return maker.leftOut("one of its columns has another type on the target");
        }
        TableSchema table = maker.plan().output();
        Column column = table.columns().get(table.columnNames().indexOf(part.name()));
        return maker.atOnce(Kind.GENERATION, part.name(), PartAlterer.generationSql(part.sql(), column));
    }

    private BuildStep partitioning(Maker maker, TablePart part) throws SQLException {
        List<String> key = keyOf(maker.plan());
        if (!key.isEmpty() && !key.containsAll(part.columns())) {
            return maker.leftOut("the table's key on the target would have to include its columns");
        } else if (!keepTheirTypes(maker.plan(), part.columns())) {
            return maker.leftOut("one of its columns has another type on the target");
        }
        return maker.atOnce(Kind.PARTITIONING, Partitions.of(part.sql()).scheme(), part.sql());
    }

    private boolean keepTheirTypes(TablePlan plan, List<String> columns) throws SQLException {
        List<ColumnMapper.Mapped> mapped = mapper.map(plan);
        return columns.stream()
                .allMatch(column -> !plan.onTarget().types().containsKey(column)
                        && mapped.get(plan.output().columnNames().indexOf(column))
                                        .loss()
                                == null);
    }

    private static List<String> keyOf(TablePlan plan) {
        return plan.output().keyColumns().stream().map(Column::name).toList();
    }
}
