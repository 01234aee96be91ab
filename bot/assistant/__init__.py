"""Turns that need a model: the tool loop, extraction and voice."""
