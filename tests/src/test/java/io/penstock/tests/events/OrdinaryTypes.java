package io.penstock.tests.events;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Columns of the table {@code things}, a line for each: its name and type, a value in SQL, and that value in an event. */
public record OrdinaryTypes(String lines) {
    public static final OrdinaryTypes POSTGRES = new OrdinaryTypes("""
            a_boolean boolean          | true                             | true
            a_smallint smallint        | -7                               | -7
            an_integer integer         | 0                                | 0
            a_bigint bigint            | 9223372036854775807              | 9223372036854775807
            a_decimal numeric(10, 2)   | -1.50                            | "-1.50"
            any_decimal numeric        | 0.1234567890123456789012345      | "0.1234567890123456789012345"
            a_real real                | 1.1                              | 1.1
            a_double float8            | 1e100                            | 1e+100
            a_text text                | E'é🙂 "a"\\\\\\n\\t\\x01'           | "é🙂 \\"a\\"\\\\\\n\\t\\u0001"
            a_char char(3)             | 'a'                              | "a  "
            bytes bytea                | '\\x00ff10'                       | "AP8Q"
            a_bit bit(1)               | B'1'                             | true
            bits bit(10)               | B'1000000011'                    | "AwI="
            a_date date                | '1969-12-31'                     | -1
            a_time time                | '12:34:56.5'                     | 45296500000
            a_short_time time(3)       | '00:00:01.001'                   | 1001
            a_stamp timestamp          | '1969-12-31 23:59:59.999999'     | -1
            a_short_stamp timestamp(3) | '2024-02-29 01:02:03.04'         | 1709168523040
            an_instant timestamptz     | '2024-02-29 03:02:03.5+02'       | "2024-02-29T01:02:03.500000Z"
            a_uuid uuid                | 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11' | "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
            a_document jsonb           | '{"a": [1, null]}'               | "{\\"a\\": [1, null]}"
            an_address inet            | '10.0.0.1'                       | "10.0.0.1"
            integers integer[]         | '{1,NULL,-3}'                    | [1,null,-3]
            texts text[]               | ARRAY['a,b', 'NULL', '', '"{']    | ["a,b","NULL","","\\"{"]
            dates date[]               | '{1970-01-02}'                   | [1]
            """);
    public static final OrdinaryTypes MYSQL = new OrdinaryTypes("""
            a_flag tinyint(1)          | 1                                | 1
            an_integer int             | -7                               | -7
            a_bigint bigint unsigned   | 9223372036854775807              | 9223372036854775807
            a_year year                | 2024                             | 2024
            a_decimal decimal(10, 2)   | -1.5                             | "-1.50"
            a_double double            | 0.1                              | 0.1
            a_float float              | 1.5                              | 1.5
            a_text varchar(20)         | 'é🙂 "a"\\n'                      | "é🙂 \\"a\\"\\n"
            bytes varbinary(8)         | x'00ff10'                        | "AP8Q"
            a_bit bit(1)               | b'1'                             | true
            bits bit(10)               | b'1000000011'                    | "AwI="
            a_date date                | '1969-12-31'                     | -1
            a_time time(1)             | '100:00:00.5'                    | 360000500000
            a_stamp datetime(6)        | '1969-12-31 23:59:59.999999'     | -1
            a_short_stamp datetime     | '2024-02-29 01:02:03'            | 1709168523000
            an_instant timestamp(3) NULL | '2024-02-29 01:02:03.5'        | "2024-02-29T01:02:03.500Z"
            a_whole_instant timestamp NULL | '2024-02-29 01:02:03'        | "2024-02-29T01:02:03Z"
            a_label enum('a', 'b')     | 'b'                              | "b"
            labels set('a', 'b')       | 'b,a'                            | "a,b"
            a_document json            | '{"a": [1, null]}'               | "{\\"a\\": [1, null]}"
            """);

    OrdinaryTypes and(String more) {
        return new OrdinaryTypes(lines + more);
    }

    public String create() {
        return column(0).collect(joining(", ", "CREATE TABLE things (id integer PRIMARY KEY, ", ")"));
    }

    public String insert(int id) {
        return column(1).collect(joining(", ", "INSERT INTO things VALUES (" + id + ", ", ")"));
    }

    /** By name. */
    Map<String, JsonNode> expected() {
        return lines.lines()
                .collect(Collectors.toMap(line -> line.split(" ")[0], line -> Event.parse(line.split("\\|")[2])));
    }

    private Stream<String> column(int place) {
        return lines.lines().map(line -> line.split("\\|")[place].strip());
    }
}
