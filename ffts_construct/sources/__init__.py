"""Files to tasks: raw buffers, hex dumps, logs, JSON Lines, the text form, profiles."""
