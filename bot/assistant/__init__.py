"""The model: the only code that imports openai."""
