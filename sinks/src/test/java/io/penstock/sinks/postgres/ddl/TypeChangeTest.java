package io.penstock.sinks.postgres.ddl;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.model.table.TypeDefinition;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypeChangeTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ENUM ('a', 'c')      | ENUM ('z', 'a', 'b''s, too', 'c') | true  | ADD VALUE IF NOT EXISTS 'z' BEFORE 'a'; ADD VALUE IF NOT EXISTS 'b''s, too' AFTER 'a'
            ENUM ()              | ENUM ('a')                        | true  | ADD VALUE IF NOT EXISTS 'a'
            ENUM ('a', 'b', 'c') | ENUM ('a', 'x', 'y', 'c')         | false | RENAME VALUE 'b' TO 'x'; ADD VALUE IF NOT EXISTS 'y' AFTER 'x'
            ENUM ('a', 'b', 'c') | ENUM ('a', 'c', 'd')              |       |
            ENUM ('a', 'b')      | ENUM ('b', 'a')                   |       |
            ENUM ('a')           | (a text)                          |       |
            (a numeric(3,1))     | (a numeric(3,1), "b, c" s."t,")   | true  | ADD ATTRIBUTE "b, c" s."t,"
            (a text, b date)     | (x text, b date)                  | false | RENAME ATTRIBUTE a TO x
            (a text, b text)     | (b text, a text)                  |       |
            (a text, b date)     | (a text, b time)                  |       |
            (a text, b date)     | (b date, c time)                  | false | DROP ATTRIBUTE a; ADD ATTRIBUTE c time
            """)
    void aTypeIsAlteredInPlaceWherePostgresCan(String found, String wanted, Boolean onlyAdds, String statements) {
        Optional<TypeChange> change = TypeChange.between(type(found), type(wanted));

        assertThat(change.map(TypeChange::onlyAdds).orElse(null)).isEqualTo(onlyAdds);
        assertThat(change.map(some -> String.join("; ", some.statements()).replace("ALTER TYPE s.t ", ""))
                        .orElse(null))
                .isEqualTo(statements);
    }

    private static TypeDefinition type(String definition) {
        return new TypeDefinition(TypeDefinition.Kind.TYPE, "s", "s.t", "CREATE TYPE s.t AS " + definition);
    }
}
