package io.penstock.dialects.mysql;

import static java.util.stream.Collectors.joining;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.syntax.MysqlSql;
import io.penstock.dialects.mysql.syntax.Tokens;
import io.penstock.model.table.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The account's privileges, with those of its active roles. */
public final class Grants {
    /** @param table {@code *} for all; its schema is a LIKE pattern if so */
    private record Grant(Set<String> privileges, TableName table, boolean revoked) {
        boolean gives(String privilege) {
            return privileges.contains(privilege) || privileges.contains("ALL PRIVILEGES");
        }

        boolean covers(TableName other) {
            return table.name().equals("*")
                    ? table.schema().equals("*")
                            || table.schema().equals(other.schema())
                            || likePattern(table.schema())
                                    .matcher(other.schema())
                                    .matches()
                    : table.equals(other);
        }
    }

    private static final TableName EVERYTHING = new TableName("*", "*");
    private static final Pattern LIKE_PART = Pattern.compile("\\\\?.", Pattern.DOTALL);

    private final List<Grant> grants;
    private final String account;
    private final String database;

    private Grants(List<Grant> grants, String account, String database) {
        this.grants = grants;
        this.account = account;
        this.database = database;
    }

    public static Grants of(Session session) throws SQLException {
        List<Grant> grants = new ArrayList<>();
        for (Tokens line : session.queryAsIs("SHOW GRANTS", row -> Tokens.of(row.getString(1)))) {
            int on = line.find("ON");
            if (line.at(on + 2).is(".")) {
                Set<String> privileges =
                        line.slice(1, on).split(",").stream().map(Tokens::shape).collect(Collectors.toSet());
                grants.add(new Grant(
                        privileges, line.from(on + 1).tableName(""), line.at(0).is("REVOKE")));
            }
        }
        String user = session.text("SELECT current_user()");
        int at = user.lastIndexOf('@');
        return new Grants(
                grants,
                MysqlSql.string(user.substring(0, at)) + "@" + MysqlSql.string(user.substring(at + 1)),
                MysqlCatalog.database(session));
    }

    public boolean hasGlobal(String privilege) {
        return has(privilege, EVERYTHING);
    }

    public boolean has(String privilege, TableName table) {
        TableName qualified = table.qualified(database);
        List<Grant> relevant = grants.stream()
                .filter(grant -> grant.gives(privilege) && grant.covers(qualified))
                .toList();
        // A partial revoke takes back only what was granted on everything.
        boolean revoked = relevant.stream().anyMatch(Grant::revoked);
        return relevant.stream()
                .anyMatch(
                        grant -> !grant.revoked() && !(revoked && grant.table().equals(EVERYTHING)));
    }

    /** Returns the statement that gives the privileges on everything. */
    public String sqlFor(String privileges) {
        return "GRANT %s ON *.* TO %s;".formatted(privileges, account);
    }

    /** A table called {@code *} stands for its whole database. */
    public String sqlFor(String privileges, TableName table) {
        TableName qualified = table.qualified(database);
        return "GRANT %s ON %s TO %s;"
                .formatted(
                        privileges,
                        qualified.name().equals("*")
                                ? MysqlSql.quote(qualified.schema()) + ".*"
                                : MysqlSql.quote(qualified),
                        account);
    }

    private static Pattern likePattern(String like) {
        return Pattern.compile(LIKE_PART
                .matcher(like)
                .results()
                .map(part -> switch (part.group()) {
                    case "%" -> ".*";
                    case "_" -> ".";
                    default -> Pattern.quote(part.group().replaceFirst("^\\\\(?=.)", ""));
                })
                .collect(joining()));
    }
}
