"""Reading a log afterwards. Only `rerun` loads a kernel, and only `serve` needs a Unix socket."""
