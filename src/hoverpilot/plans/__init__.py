"""What a command will run, as checked data: the schema, a plan's two keys, and what runs have stored."""
