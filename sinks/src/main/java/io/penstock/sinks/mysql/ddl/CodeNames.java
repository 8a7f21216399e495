package io.penstock.sinks.mysql.ddl;

import io.penstock.dialects.mysql.structure.StoredCode;
import io.penstock.dialects.mysql.structure.StoredCode.Reference;
import io.penstock.dialects.mysql.syntax.CodeText;
import io.penstock.dialects.mysql.syntax.CodeText.Mention;
import io.penstock.dialects.mysql.syntax.CodeText.Role;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import io.penstock.sinks.mysql.write.MysqlTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Gives the objects that the source's code names their names on the target, so that none of it goes on using the source's database. */
final class CodeNames {

    private final Map<TableName, TableName> tables = new HashMap<>();
    private final Map<String, String> homes = new HashMap<>();

    /** @param database the target's own */
    CodeNames(List<TablePlan> plans, String database) {

        for (TablePlan plan : plans) {
            TableName name = MysqlTable.nameOf(plan).qualified(database);
            tables.put(plan.name(), name);
            String home = new TableName(plan.onTarget().schemaOf(plan.name().schema()), "")
                    .qualified(database)
                    .schema();
            // A database in which no table arrives may be the source's very own.
            if (plan.name().isInDefaultSchema() || home.equals(name.schema())) {
                homes.put(plan.name().schema(), home);
            }
        }
    }

    /** Returns the name, with its database, of something that is no table of the pipeline. Returns empty if it has no place on the target. */
    Optional<TableName> ofObject(TableName atSource) {
        return Optional.ofNullable(homes.get(atSource.schema())).map(home -> new TableName(home, atSource.name()));
    }

    /** Returns why its text cannot be given the target's names, following the word "because"; null if it can. */
    @Nullable
    String flawOf(StoredCode code) {
        CodeText text = new CodeText(code.text(), code.mode());
        for (Reference reference : code.mentions()) {
            TableName name = nameOf(reference).orElse(null);
            if (name == null) {
                return "it needs %s, which has no place on the target".formatted(reference.object());
            } else if (!name.name().equals(reference.object().name())
                    && code.kind() != StoredCode.Kind.VIEW
                    && isNamedElsewhere(reference.object().name(), text, code)) {
                return "it may use the name %s for more than the table, which has another on the target"
                        .formatted(reference.object().name());
            }
        }
        return null;
    }

    /**
     * Returns the text of code that has no {@link #flawOf flaw}.
     *
     * @param home the database in which it is created
     */
    String textOf(StoredCode code, String home) {
        CodeText text = new CodeText(code.text(), code.mode());
        Map<Integer, Reference> references =
                code.mentions().stream().collect(Collectors.toMap(Reference::token, reference -> reference));
        return text.rewritten(mention -> {
            Reference reference = references.get(mention.first());
            if (reference == null) {
                return null;
            }
            TableName name = nameOf(reference).orElseThrow();
            String old = reference.object().name();
            if (name.name().equals(old)) {
                return mention.name().isInDefaultSchema() && name.schema().equals(home)
                        ? null
                        : inDatabase(text, mention, name.schema());
            } else if (code.kind() != StoredCode.Kind.VIEW) {
                return MysqlSql.quote(name);
            }
            // The server has printed each column with its table's name, which an alias keeps.
            return mention.role() == Role.QUALIFIER
                    ? MysqlSql.quote(old)
                    : MysqlSql.quote(name) + (text.hasAlias(mention) ? "" : " " + MysqlSql.quote(old));
        });
    }

    /** Returns the SQL of a default, whose sequences are named from the URL's database. Returns empty if one of them has no place on the target. */
    Optional<String> ofDefault(String sql) {
        CodeText text = new CodeText(sql, "");
        return text.sequences().stream()
                        .allMatch(mention -> ofObject(mention.name()).isPresent())
                ? Optional.of(text.rewritten(mention -> text.sequences().contains(mention)
                        ? MysqlSql.quote(ofObject(mention.name()).orElseThrow())
                        : null))
                : Optional.empty();
    }

    private Optional<TableName> nameOf(Reference reference) {
        return reference.isTable() ? Optional.ofNullable(tables.get(reference.object())) : ofObject(reference.object());
    }

    /** The rest stays as it was typed. */
    private static String inDatabase(CodeText text, Mention mention, String schema) {

        return MysqlSql.quote(schema) + "." + text.between(mention.last(), mention.last() + 1);
    }

    /** Returns whether the name has another use, as before a column, or as the name of a query or a temporary table. Only a parser could tell which. */
    private static boolean isNamedElsewhere(String table, CodeText text, StoredCode code) {
        Tokens tokens = text.tokens();
        List<Integer> known = code.mentions().stream().map(Reference::token).toList();
        List<Integer> plain = text.mentions().stream()
                .filter(mention -> mention.role() == Role.TABLE && known.contains(mention.first()))
                .map(Mention::last)
                .toList();
        return tokens.has("PREPARE", "IMMEDIATE", "TEMPORARY")
                || IntStream.range(0, tokens.size())
                        .anyMatch(at -> tokens.at(at).isName()
                                && tokens.at(at).text().equalsIgnoreCase(table)
                                && !plain.contains(at));
    }
}
