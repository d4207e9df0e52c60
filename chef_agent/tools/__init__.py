"""What the chef can do, each written once for the chat, the slash commands and the subcommands."""
