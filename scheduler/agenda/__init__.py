"""The one door for writes, and the questions asked of a chat's items."""
