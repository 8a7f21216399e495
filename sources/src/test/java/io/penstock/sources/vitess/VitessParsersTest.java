package io.penstock.sources.vitess;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.CodedOutputStream;
import io.penstock.dialects.mysql.MysqlType;
import io.penstock.sources.Fuzz;
import io.penstock.sources.mysql.shared.query.Charsets;
import io.penstock.sources.vitess.keyspace.VitessPosition;
import io.penstock.sources.vitess.log.StreamCells;
import io.penstock.sources.vitess.vstream.StreamEvent;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VitessParsersTest {
    @Test
    void anyRowComesBackAsItWasSent() throws IOException {
        Random random = new Random(1);
        for (int done = 0; done < 500; done++) {
            byte[][] cells = new byte[1 + random.nextInt(6)][];
            Arrays.setAll(cells, place -> random.nextInt(4) == 0 ? null : new byte[random.nextInt(200)]);
            Arrays.stream(cells).filter(Objects::nonNull).forEach(random::nextBytes);
            assertThat(StreamEvent.parse(insertOf(cells))
                            .get(0)
                            .changes
                            .get(0)
                            .after
                            .split())
                    .isDeepEqualTo(cells);
        }
    }

    @Test
    void damagedResponses() throws IOException {
        byte[] position = field(1, field(7, field(1, field(3, "MySQL56/a:1-5".getBytes(UTF_8)))));
        Fuzz.bytes(
                List.of(
                        insertOf(new byte[][] {{'1'}, null, {'E', 'U'}}),
                        position,
                        field(1, field(6, field(2, field(1, new byte[] {'n'}))))),
                bytes -> {
                    for (StreamEvent event : StreamEvent.parse(bytes)) {
                        event.changes.stream()
                                .flatMap(change -> Stream.of(change.before, change.after))
                                .filter(Objects::nonNull)
                                .forEach(image -> assertThat(Arrays.stream(image.split())
                                                .filter(Objects::nonNull)
                                                .mapToInt(cell -> cell.length)
                                                .sum())
                                        .isLessThan(bytes.length));
                    }
                });
    }

    @ParameterizedTest
    @CsvSource({"'decimal(9,2)', -0.5e3, -12.5", "double, 1e, 1e20", "datetime(6), 1, 2025-01-01 00:00:00"})
    void damagedValues(String type, String bad, String good) {
        Charsets.Converter converter = StreamCells.converter(MysqlType.parse(type, null), null);
        assertThatThrownBy(() -> converter.toUtf8(bad.getBytes(UTF_8))).hasMessageContaining("not of its type");
        Fuzz.bytes(List.of(good.getBytes(UTF_8)), converter::toUtf8);
    }

    @Test
    void damagedPositions() {
        Fuzz.text(List.of("vgtid-v1:-80=a:1-3:5;80-=b:1,c:t:2"), text -> {
            String read = VitessPosition.parse(text).text();
            assertThat(VitessPosition.parse(read).text()).isEqualTo(read);
        });
    }

    private static byte[] insertOf(byte[][] cells) throws IOException {
        ByteArrayOutputStream lengths = new ByteArrayOutputStream();
        ByteArrayOutputStream values = new ByteArrayOutputStream();
        CodedOutputStream out = CodedOutputStream.newInstance(lengths);
        for (byte[] cell : cells) {
            out.writeSInt64NoTag(cell == null ? -1 : cell.length);
            values.writeBytes(cell == null ? new byte[0] : cell);
        }
        out.flush();
        ByteArrayOutputStream row = new ByteArrayOutputStream();
        row.writeBytes(field(1, lengths.toByteArray()));
        row.writeBytes(field(2, values.toByteArray()));
        return field(1, field(5, field(2, field(2, row.toByteArray()))));
    }

    private static byte[] field(int number, byte[] value) throws IOException {
        byte[] field = new byte[CodedOutputStream.computeByteArraySize(number, value)];
        CodedOutputStream.newInstance(field).writeByteArray(number, value);
        return field;
    }
}
