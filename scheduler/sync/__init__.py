"""A chat's items and the person's real calendars: CalDAV both ways, and subscriptions."""
