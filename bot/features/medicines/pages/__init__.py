"""The pages for medicines."""
