"""Schedules, recurrence and the clock. It knows no database."""
