package io.penstock.flinkcdc.watch;

import io.penstock.model.codec.Binary;
import io.penstock.model.position.Position;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.Row;
import io.penstock.model.scope.Scope;
import io.penstock.model.table.ShapeCodec;
import io.penstock.model.table.TablePlan;
import io.penstock.model.table.TableShape;
import io.penstock.model.time.Deadline;
import io.penstock.sources.engine.LogReader;
import io.penstock.sources.engine.LogStart;
import io.penstock.sources.engine.SourceEngine;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads the binlog with Penstock's own reader, and drops the rows. Debezium passes over a change in statement format without a
 * word to its consumer, and knows nothing of cascades; this reader stops at both, and at a log that was lost or rewritten.
 */
public final class BinlogWatch implements SourceWatch, LogReader.Listener {
    private static final String FORMAT = "binlog-watch-v1:";
    private static final Duration ROUND = Duration.ofSeconds(1);

    /** @param shapes the tables' columns at that place in the log, which may be fewer than today's */
    private record Notes(LogStart start, Map<Long, TableShape> shapes) {
        static Notes parse(String text) {
            return Binary.fromText(
                    FORMAT,
                    text,
                    "the binlog's watch",
                    in -> new Notes(new LogStart(Binary.readText(in), Binary.readText(in)), ShapeCodec.read(in)));
        }

        String text() {
            return Binary.toText(FORMAT, this, (notes, out) -> {
                Binary.writeText(start.position(), out);
                Binary.writeText(start.notes(), out);
                ShapeCodec.write(shapes, out);
            });
        }
    }

    private final LogReader log;
    private final Map<Long, TableShape> shapes;
    private final Map<Long, TableShape> uncommittedShapes = new HashMap<>();
    private Position position;

    private BinlogWatch(SourceEngine engine, Scope scope, Notes notes, Path spillDirectory) {
        this.shapes = new HashMap<>(notes.shapes());
        this.position = engine.positions().parse(notes.start().position());
        this.log = engine.openLog(scope.reshaped(shapes), notes.start(), spillDirectory);
    }

    public static Start start(SourceEngine engine, Scope scope) {
        return new Start(
                (notes, spillDirectory) -> new BinlogWatch(engine, scope, Notes.parse(notes), spillDirectory),
                new Notes(engine.begin(scope, false), scope.shapes()).text());
    }

    @Override
    public String watch() {
        Deadline round = Deadline.after(ROUND);
        while (!round.hasPassed()) {
            log.poll(this);
        }
        return new Notes(new LogStart(position.text(), log.notes()), shapes).text();
    }

    @Override
    public void change(TablePlan table, @Nullable Row before, @Nullable Row after) {}

    @Override
    public void uncertainChange(TablePlan table, @Nullable Row before, Row after) {}

    @Override
    public void truncate(TablePlan table) {}

    @Override
    public void reshape(TablePlan table) {
        uncommittedShapes.put(table.id(), table.shape());
    }

    @Override
    public void commit(Transaction transaction) {
        position = position.plus(transaction);
        shapes.putAll(uncommittedShapes);
        uncommittedShapes.clear();
    }

    @Override
    public void close() {
        log.close();
    }
}
