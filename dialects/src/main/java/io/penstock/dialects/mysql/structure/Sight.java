package io.penstock.dialects.mysql.structure;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.Grants;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.connect.MysqlConnector;
import io.penstock.dialects.mysql.structure.StoredCode.Kind;
import io.penstock.model.structure.Feature;
import io.penstock.model.table.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the source's account may not see. The catalog hides such objects without a word, so their kinds are listed in their place. */
public final class Sight {
    /** vtgate reads as the tablets' own account, whatever ours may do. */
    public static final Sight THROUGH_VTGATE = new Sight(null, "", false);

    private static final TableName MARIADB_ROUTINES = new TableName("mysql", "proc");

    private final @Nullable Grants grants;
    private final String database;
    private final boolean mariaDb;

    private Sight(@Nullable Grants grants, String database, boolean mariaDb) {
        this.grants = grants;
        this.database = database;
        this.mariaDb = mariaDb;
    }

    public static Sight of(Session session) throws SQLException {
        return new Sight(Grants.of(session), MysqlCatalog.database(session), MysqlConnector.isMariaDb(session));
    }

    /** @param databases the URL's has the empty name */
    List<Feature> blindSpots(List<String> databases) {
        List<Feature> spots = new ArrayList<>();
        if (grants == null) {
            return spots;
        }
        for (String schema : databases) {
            TableName all = new TableName(schema, "*");
            if (!grants.has("SELECT", all)) {
                spots.add(unseen(mariaDb ? "views and sequences" : "views", schema, grants.sqlFor("SELECT", all)));
            }
            if (!(mariaDb ? grants.has("SELECT", MARIADB_ROUTINES) : grants.hasGlobal("SHOW_ROUTINE"))
                    && !grants.hasGlobal("SELECT")) {
                spots.add(unseen("functions and procedures", schema, forRoutines(grants)));
            }
            if (!grants.has("TRIGGER", all)) {
                spots.add(unseen("triggers", schema, grants.sqlFor("TRIGGER", all)));
            }
            if (!grants.has("EVENT", all)) {
                spots.add(LeftOut.remark("events of " + spelled(schema) + ", if any", CodeReader.NO_EVENTS));
            }
        }
        return spots;
    }

    /** The reason follows the word "because". */
    String cannotRead(Kind kind, TableName name) {
        String reason = "the source's account may not read it";
        if (grants == null) {
            return reason;
        }
        TableName all = new TableName(name.schema(), "*");
        return reason + " without "
                + statement(
                        switch (kind) {
                            case SEQUENCE -> grants.sqlFor("SELECT", all);
                            case VIEW -> grants.sqlFor("SELECT, SHOW VIEW", all);
                            case TRIGGER -> grants.sqlFor("TRIGGER", all);
                            case FUNCTION, PROCEDURE -> forRoutines(grants);
                        });
    }

    private String forRoutines(Grants held) {
        return mariaDb ? held.sqlFor("SELECT", MARIADB_ROUTINES) : held.sqlFor("SHOW_ROUTINE");
    }

    private Feature unseen(String kinds, String schema, String grant) {
        return LeftOut.remark(
                "%s of %s that the source's account cannot see, if any".formatted(kinds, spelled(schema)),
                "they take " + statement(grant));
    }

    private String spelled(String schema) {
        return schema.isEmpty() ? database : schema;
    }

    private static String statement(String sql) {
        return sql.replaceFirst(";$", "");
    }
}
