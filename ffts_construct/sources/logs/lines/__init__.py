"""From a line to its events: `runtime`, `dumper` and `hccl` are the table of wordings."""
