package io.penstock.sinks.mysql.ddl;

import io.penstock.dialects.Session;
import io.penstock.dialects.mysql.MysqlCatalog;
import io.penstock.dialects.mysql.connect.MysqlErrors;
import io.penstock.model.scope.Scope;
import io.penstock.sinks.engine.TargetSettings;
import io.penstock.sinks.mysql.write.ColumnMapper;
import io.penstock.sinks.mysql.write.MysqlWriterSessions;
import io.penstock.sinks.sql.database.BuildStep;
import io.penstock.sinks.sql.database.FeatureSql;
import io.penstock.sinks.sql.database.StepExecutor;
import io.penstock.sinks.sql.database.WriterNames;
import java.sql.SQLException;

/** Builds by ALTER TABLE, which is atomic, and lets a writer go on for the kinds of step that wait for the rows. */
public final class MysqlStepExecutor implements StepExecutor {

    private final Session session;
    private final TargetSettings settings;
    private final ColumnMapper mapper;

    public MysqlStepExecutor(Session session, TargetSettings settings, ColumnMapper mapper) {
        this.settings = settings;

        this.session = session;
        this.mapper = mapper;
    }

    @Override
    public FeatureSql sql(Scope scope) {
        return new MysqlFeatureSql(session, mapper);
    }

    @Override
    public boolean ddlCommits() {
        return true;
    }

    @Override
    public boolean isAtWork(String writer) throws SQLException {
        return new MysqlWriterSessions(session).areAtWork(WriterNames.onServer(settings, writer));
    }

    @Override
    public boolean isDone(BuildStep step) throws SQLException {
        String word = step.kind().isBrief() ? "CONSTRAINT" : "KEY";
        return step.kind() != BuildStep.Kind.SETTING
                && MysqlCatalog.find(session, step.table()).isPresent()
                && MysqlCatalog.definition(session, step.table()).stream()
                        .anyMatch(part -> part.at(part.find(word) + 1).text().equalsIgnoreCase(step.name()));
    }

    /** An index needs its table to itself at the end too. Giving up then loses the work, but to wait would hold up every reader. */
    @Override
    public void prepareFor(BuildStep step) throws SQLException {
        session.execute("SET lock_wait_timeout = 2");
    }

    @Override
    public void execute(BuildStep step) throws SQLException {
        session.execute(step.sql());
    }

    /** Nothing is ever half made. */
    @Override
    public void undo(BuildStep step) {}

    @Override
    public String describe(BuildStep step, SQLException failure) {
        boolean readsNoRow = step.atOnce() || step.kind() == BuildStep.Kind.FOREIGN_KEY;
        return "the target said: " + (readsNoRow ? MysqlErrors.serverWords(failure) : MysqlErrors.describe(failure));
    }
}
