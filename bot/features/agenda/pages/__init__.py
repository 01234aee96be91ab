"""The pages for items of any kind: Today, the calendar, and the form of an item."""
