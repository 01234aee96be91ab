"""Clients of language and speech models; the only user of openai."""
