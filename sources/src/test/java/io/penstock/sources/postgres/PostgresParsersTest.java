package io.penstock.sources.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.model.row.Row;
import io.penstock.sources.Fuzz;
import io.penstock.sources.postgres.filter.FilterText;
import io.penstock.sources.postgres.log.PgOutputDecoder;
import io.penstock.sources.postgres.position.PostgresPosition;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PostgresParsersTest {
    private final List<Row> rows = new ArrayList<>();
    private final PgOutputDecoder.Handler handler = (PgOutputDecoder.Handler) Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {PgOutputDecoder.Handler.class}, (proxy, method, arguments) -> {
                rows.clear();
                Arrays.stream(arguments)
                        .filter(byte[][].class::isInstance)
                        .forEach(tuple -> rows.add(new Row((byte[][]) tuple)));
                return null;
            });

    @Test
    void anyRowComesBackAsItWasSentAndNoPartOfItsMessagePasses() {
        Random random = new Random(1);
        for (int done = 0; done < 500; done++) {
            byte[][] cells = new byte[1 + random.nextInt(6)][];
            ByteBuffer message = ByteBuffer.allocate(1000)
                    .put((byte) 'I')
                    .putInt(7)
                    .put((byte) 'N')
                    .putShort((short) cells.length);
            for (int place = 0; place < cells.length; place++) {
                int kind = random.nextInt(4);
                cells[place] = kind == 0 ? Row.NULL : kind == 1 ? Row.ABSENT : new byte[random.nextInt(20)];
                random.nextBytes(cells[place]);
                message.put((byte) "nutt".charAt(kind));
                if (kind > 1) {
                    message.putInt(cells[place].length).put(cells[place]);
                }
            }
            PgOutputDecoder.decode(message.flip().duplicate(), UTF_8, handler);
            assertThat(rows).containsExactly(new Row(cells));
            assertThatThrownBy(() ->
                            PgOutputDecoder.decode(message.limit(random.nextInt(message.limit())), UTF_8, handler))
                    .hasMessageContaining("cut short");
        }
    }

    @Test
    void damagedMessages() {
        Fuzz.bytes(
                Fuzz.hex(
                        "42 0000000001000000 0002000000000000 00000309",
                        "43 00 0000000001000000 0000000001000030 0002000000000000",
                        "52 00004000 7000 7400 64 0002 01 696400 00000017 ffffffff 00 7200 00000019 ffffffff",
                        "49 00004000 4e 0002 74 00000001 31 6e",
                        "55 00004000 4f 0002 74 00000001 31 74 00000002 4555 4e 0002 74 00000001 31 75",
                        "44 00004000 4b 0002 74 00000001 31 6e",
                        "54 00000002 00 00004000 00004001"),
                bytes -> PgOutputDecoder.decode(ByteBuffer.wrap(bytes), UTF_8, handler));
    }

    @Test
    void damagedPositions() {
        Fuzz.text(List.of("postgres-v1:7412:1:0/16B3748", "postgres-v1:-9:12:FFFFFFFF/1:A/B@1700000000000"), text -> {
            PostgresPosition position = PostgresPosition.parse(text);
            assertThat(PostgresPosition.parse(position.text())).isEqualTo(position);
        });
    }

    @Test
    void damagedFilters() {
        Fuzz.text(
                List.of(
                        "(r = 'E''U' AND \"a\"\"b\" IN (1, 2)) -- note",
                        "doc ? $q$k;$q$ /* a /* b */ */ OR n < -1",
                        "e'\\'' = r"),
                filter -> {
                    if (FilterText.flaw(filter).isEmpty()) {
                        assertThat(FilterText.withStringsChanged(filter, string -> string))
                                .isEqualTo(filter);
                    }
                });
    }
}
