"""Calendar files (RFC 5545), read into the agenda and written from it."""
