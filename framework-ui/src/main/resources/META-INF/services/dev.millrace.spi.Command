dev.millrace.ui.UiCommand
