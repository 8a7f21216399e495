package io.penstock.sources.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.sources.Fuzz;
import io.penstock.sources.mysql.binlog.value.BinaryJson;
import io.penstock.sources.mysql.binlog.value.Bytes;
import io.penstock.sources.mysql.binlog.value.ColumnFormat;
import io.penstock.sources.mysql.binlog.value.Decimals;
import io.penstock.sources.mysql.binlog.value.Temporals;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BinlogParsersTest {
    private static final String HEADER_REST = "01000000 00000000 00010000 0000 ";
    /** An integer, a decimal(10, 3), a datetime(6), a varchar(20), a JSON document, a time(2) and a timestamp(3). */
    private static final String TABLE_MAP =
            "010000000000 0100 01 6400 01 7400 07 03f6120ff51311 08 0a03 06 1400 04 02 03 7f";

    private static final String ROWS =
            "010000000000 0100 0200 07 7f 00 2a000000 8000007b01c8 99b582c000000001 02 4555 03000000 0c0161 80100005 6000000003e8";

    private static final String[] DOCUMENTS = {
        "00 0200 2000 1200 0100 1300 0100 05 0700 02 1400 61 62 0200 0c00 04 0100 0c 0a00 01 78",
        "0f f6 04 0402 8c22",
        "0f 0c 08 0100000000c082b5",
        "03 01000000 15000000 0b 0d000000 000000000000f83f"
    };

    @Test
    void theSamplesMeanWhatTheyShould() {
        assertThat(Fuzz.hex(DOCUMENTS[0], DOCUMENTS[1], DOCUMENTS[3]))
                .map(BinlogParsersTest::json)
                .containsExactly("{\"a\": 7, \"b\": [true, \"x\"]}", "12.34", "[1.5]");
        assertThat(rows(Fuzz.hex(TABLE_MAP + ROWS).get(0))).contains("123.456", "\"a\"", "01:00:00.05");
    }

    @Test
    void anyDecimalComesBackAsItWasStored() {
        Random random = new Random(1);
        for (int done = 0; done < 5000; done++) {
            long whole = random.nextInt(4) == 0 ? 0 : random.nextInt(1_000_000_000);
            long fraction = 1 + random.nextInt(9999);
            boolean negative = random.nextBoolean();
            byte[] stored = ByteBuffer.allocate(6)
                    .putInt((int) whole | Integer.MIN_VALUE)
                    .putShort((short) fraction)
                    .array();
            IntStream.range(0, negative ? stored.length : 0).forEach(index -> stored[index] ^= (byte) 0xFF);
            assertThat(new String(Decimals.text(bytes(stored), 13, 4), UTF_8))
                    .isEqualTo(BigDecimal.valueOf((negative ? -1 : 1) * (whole * 10_000 + fraction), 4)
                            .toPlainString());
        }
    }

    @Test
    void aSetOfGtidsHasJustWhatWasAdded() {
        Random random = new Random(1);
        for (int done = 0; done < 500; done++) {
            BitSet added = new BitSet();
            GtidSet set = GtidSet.EMPTY;
            for (int number : random.ints(random.nextInt(40), 1, 40).toArray()) {
                added.set(number);
                set = random.nextBoolean()
                        ? set.plus("a", number)
                        : GtidSet.parse("a:" + number).union(set);
            }
            GtidSet read = GtidSet.parse(set.toString());
            assertThat(IntStream.range(0, 41).filter(number -> read.contains("a", number)))
                    .containsExactlyElementsOf(added.stream().boxed().toList());
        }
    }

    @Test
    void aDocumentThatPointsAtItselfIsRefused() {
        assertThatThrownBy(() -> json(Fuzz.hex("02 0200 0a00 02 0000 02 0000").get(0)))
                .hasMessageContaining("damaged");
    }

    @Test
    void damagedDocuments() {
        Fuzz.bytes(Fuzz.hex(DOCUMENTS), BinlogParsersTest::json);
    }

    @Test
    void damagedRows() {
        Fuzz.bytes(Fuzz.hex(TABLE_MAP + ROWS), BinlogParsersTest::rows);
    }

    @Test
    void damagedEvents() {
        String query = "00000000 02" + HEADER_REST
                + "01000000 00000000 01 0000 0c00 0000000000 04 2d002d002d00 6400 424547494e";
        Fuzz.bytes(
                Fuzz.hex(
                        query,
                        "00000000 21" + HEADER_REST + "00 3e11fa4771ca11e19e33c80aa9429562 0500000000000000",
                        "00000000 2a" + HEADER_REST + "02 40 00 00 00 02" + "02".repeat(16) + "04 14 06 02 74",
                        "00000000 a2" + HEADER_REST + "0500000000000000 00000000 00",
                        "00000000 26" + HEADER_REST + "00 01000000 01000000 00000000 78",
                        "00000000 a5" + HEADER_REST
                                + "01000000 00000000 00 0000 0000 00 8105 789c737275f7f4030004180166",
                        "00000000 28" + HEADER_REST
                                + "02 03 fcff00 00 00000000 10 01000000 1b000000 00000000 0000 0100000000000000"),
                bytes -> open(Event.read(bytes(bytes))));
    }

    private static void open(Event event) {
        switch (event.kind()) {
            case QUERY -> QueryEvent.of(event);
            case GTID -> GtidEvent.of(event);
            case XA_PREPARE -> XaPrepareEvent.of(event);
            case TABLE_MAP -> TableMap.of(event).fields();
            case COMPRESSED_TRANSACTION ->
                Compression.forEachInner(event, InputStream.nullInputStream(), BinlogParsersTest::open);
            default -> {}
        }
    }

    /** Of a table map and the insert that follows it: the values that take more than a copy to read. */
    private static List<String> rows(byte[] both) {
        Bytes all = bytes(both);
        List<ColumnFormat> fields = TableMap.of(
                        new Event(19, 0, 0, 0, 0, all.slice(Fuzz.hex(TABLE_MAP).get(0).length)))
                .fields();
        RowsEvent rows = new RowsEvent(30, all, fields);
        List<String> values = new ArrayList<>();
        while (rows.next()) {
            for (int place = 0; place < fields.size(); place++) {
                if (!rows.after().isNull(place) && !rows.after().isAbsent(place)) {
                    values.add(new String(decode(fields.get(place), rows.after().value(place)), UTF_8));
                }
            }
        }
        return values;
    }

    private static byte[] decode(ColumnFormat field, Bytes value) {
        return switch (field.type()) {
            case DECIMAL -> Decimals.text(value, field.size(), field.scale());
            case DATE -> Temporals.date(value);
            case DATETIME -> Temporals.dateTime(value, field.scale());
            case TIMESTAMP -> Temporals.timestamp(value, field.scale());
            case TIME -> Temporals.time(value, field.scale());
            case JSON -> new BinaryJson(value).text();
            default -> value.take(value.remaining());
        };
    }

    private static String json(byte[] document) {
        return new String(new BinaryJson(bytes(document)).text(), UTF_8);
    }

    private static Bytes bytes(byte[] array) {
        return new Bytes(array, 0, array.length);
    }
}
