package io.penstock.cli.common;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RemediesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            run p.yaml                     | run FILE --recopy t    | run 'my p.yaml' --state-dir s --recopy t
            run p.yaml                     | backup verify BACKUP   | backup verify BACKUP
            restore b$1 --target u         | ... --replace          | restore 'b$1' --target u --replace
            copy p.yaml --replace          | ... --replace --force  | copy p.yaml --replace --force
            check p.yaml --json --replace  | ... --replace --force  | run 'my p.yaml' --state-dir s --replace --force
            """)
    void anAdvisedCommandIsCompleted(String typed, String written, String printed) {
        Remedies remedies = new Remedies();
        remedies.commandIs(List.of(typed.split(" ")));
        remedies.fileIs("'my p.yaml' --state-dir s");

        assertThat(remedies.apply("Run `penstock %s`, with FILE.".formatted(written)))
                .isEqualTo("Run `penstock %s`, with FILE.".formatted(printed));
    }
}
