package io.penstock.sources.mysql.shared.alter;

/** What a column's definition leaves to its table and to the server. */
public interface TableDefaults {
    boolean isMariaDb();

    /** Returns whether the catalog prints the display width of every integer, as MySQL did before 8.0.19. */
    boolean printsWidths();

    /** Returns the collation of a column that names no character set. */
    String tableCollation();

    String defaultCollationOf(String charset);
}
