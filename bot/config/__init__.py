"""What the operator sets and sees: settings, logs and metrics."""
