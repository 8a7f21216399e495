package io.penstock.job.cli;

import picocli.CommandLine.Command;

@Command(
        name = "backup",
        description = "Looks after a backup's chain.",
        subcommands = {
            BackupListCommand.class,
            BackupVerifyCommand.class,
            BackupCompactCommand.class,
            BackupPruneCommand.class
        })
final class BackupCommand {}
