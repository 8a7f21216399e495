package io.penstock.cli.backup;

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
public final class BackupCommand {}
