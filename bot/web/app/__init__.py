"""The web app: signing in, and running the features' pages and actions. It is loaded by the first request for it."""
