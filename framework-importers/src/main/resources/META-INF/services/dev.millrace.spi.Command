dev.millrace.importers.ImportCommand
