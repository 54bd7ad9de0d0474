"""Timers, reminders, schedules and watches: what the agent does when nobody is asking."""
