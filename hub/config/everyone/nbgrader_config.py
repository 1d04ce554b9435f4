c = get_config()  # type: ignore[name-defined]  # noqa: F821

# Validate starts a kernel too, which may run the solutions. See jupyter_server_config.py.
c.KernelManager.transport = "ipc"
