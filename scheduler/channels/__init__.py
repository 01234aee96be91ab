"""One person, several channels: which ones an agenda has, in what order, and joining two accounts."""
