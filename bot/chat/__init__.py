"""The conversation, whatever the platform: who may speak, what a message means, what is shown."""
