"""The `barcode` command. Each subcommand parses, calls one library function, and renders."""
