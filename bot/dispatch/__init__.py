"""From an update to its handler: admission, the inbox's workers and routing."""
