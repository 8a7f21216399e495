package io.penstock.cli.backup;

import picocli.CommandLine.Command;

@Command(
        name = "backup",
        description = "Reads a backup, and looks after its chain.",
        subcommands = {
            BackupListCommand.class,
            BackupVerifyCommand.class,
            BackupChangesCommand.class,
            BackupExportCommand.class,
            BackupCompactCommand.class,
            BackupPruneCommand.class
        })
public final class BackupCommand {}
