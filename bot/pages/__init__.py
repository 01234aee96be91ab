"""What the web app's pages share: the registry, the page and its forms, and the design system.

Each feature keeps its own pages, templates and static files. `bot.web.app` serves them, and nothing else imports them.
"""
