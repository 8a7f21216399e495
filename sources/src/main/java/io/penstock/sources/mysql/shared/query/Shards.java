package io.penstock.sources.mysql.shared.query;

import io.penstock.dialects.Session;
import java.util.List;

/** The servers that hold a source's rows between them: for MySQL itself, one. */
public interface Shards extends AutoCloseable {
    /** Returns a session on each, as of now. They stay this object's to close. */
    List<Session> sessions();

    Charsets charsets();

    @Override
    void close();

    /** Takes the session over. */
    static Shards only(Session session) {
        Charsets charsets = Charsets.direct(session.endpoint());
        return new Shards() {
            @Override
            public List<Session> sessions() {
                return List.of(session);
            }

            @Override
            public Charsets charsets() {
                return charsets;
            }

            @Override
            public void close() {
                charsets.close();
                session.close();
            }
        };
    }
}
