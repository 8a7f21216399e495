package io.penstock.cli.common;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.job.run.JobMetrics;
import io.penstock.job.run.RunView;
import io.penstock.job.run.RunView.State;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Phase;
import io.penstock.sinks.engine.Progress;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProgressDisplayTest {
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
    private static final PenstockException AWAY = new PenstockException(ErrorCode.UNREACHABLE, "The target is away.");

    private final StringWriter text = new StringWriter();
    private Instant now = START;

    @Test
    void anOutageIsToldOnceAMinuteAndIsNeverLive() {
        ProgressDisplay display = display(false);
        for (; now.isBefore(START.plusSeconds(3600)); now = now.plusSeconds(1)) {
            display.retrying(AWAY);
            display.looked(view(State.RETRYING));
            display.progress(progress(Phase.LIVE, 7));
        }
        assertThat(text.toString().lines())
                .hasSize(60)
                .allMatch(line -> line.endsWith("UNREACHABLE: The target is away."));
        assertThat(text.toString()).contains("Still retrying after 59 min.");

        display.looked(view(State.RUNNING));
        display.progress(progress(Phase.LIVE, 7));
        assertThat(text.toString().lines().skip(60))
                .containsExactly("Running again, after 60 min.", "live: 7 copied, 0 in, 0 out, 0 updated");
    }

    @Test
    void aTerminalHasABarUntilTheEstimateIsPassed() {
        ProgressDisplay display = display(true);
        display.expect(100_000L, 0);
        display.progress(progress(Phase.COPYING, 0));
        now = now.plusSeconds(10);
        display.progress(progress(Phase.COPYING, 25_000));
        assertThat(bottomLine())
                .isEqualTo(
                        "copying: [#####---------------] 25,000 of an estimated 100,000 rows, 2,500/s, about 31 s left");

        now = now.plusSeconds(10);
        display.progress(progress(Phase.COPYING, 120_000));
        assertThat(bottomLine()).isEqualTo("copying: 120,000 rows, 6,000/s");

        display.progress(progress(Phase.LIVE, 120_000));
        display.clear();
        assertThat(bottomLine()).isEmpty();
    }

    private String bottomLine() {
        return text.toString().replaceFirst("(?s).*\r", "").replaceAll("\u001b\\[[?\\d]*[Klh]", "");
    }

    private ProgressDisplay display(boolean terminal) {
        return new ProgressDisplay(new Screen(new PrintWriter(text), terminal)) {
            @Override
            protected Instant now() {
                return now;
            }
        };
    }

    private static RunView view(State state) {
        return new RunView(state, START, new RunView.Failure(AWAY, START), null, START, List.of(), new JobMetrics());
    }

    private Progress progress(Phase phase, long copied) {
        return new Progress("lineage", "", 1, phase, null, null, now, copied, 0, 0, 0);
    }
}
