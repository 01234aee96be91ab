"""The client of outside MCP servers. Only a bot that has some loads it."""
