"""The frame of the small pages that stand outside the web app."""

from datetime import datetime
from zoneinfo import ZoneInfo

from fastapi import Request
from markupsafe import Markup

from bot.views.languages import locale_for
from bot.views.translator import Translator

HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
}
PAGE = Markup("""<!doctype html>
<html lang="{language}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Terminbot</title>
<style>
  :root {{ color-scheme: light dark; font: 1.1rem/1.5 system-ui, sans-serif }}
  body {{ max-width: 30rem; margin: 15vh auto; padding: 0 1rem }}
  button {{ border: 0; font: inherit; font-size: 1.5rem }}
  a, button {{ padding: .6rem 1.2rem; border-radius: .5rem; background: #1c74b8; color: white }}
  a {{ text-decoration: none }}
</style>
<h1>Terminbot</h1>
{body}
</html>
""")


def page(say: Translator, *paragraphs: Markup) -> Markup:
    body = Markup("\n").join(Markup("<p>{}</p>").format(paragraph) for paragraph in paragraphs)
    return PAGE.format(language=say.language, body=body)


def browsers_language(request: Request, now: datetime) -> Translator:
    language = request.headers.get("Accept-Language", "en").partition(",")[0]
    return Translator(locale_for(language, None), ZoneInfo("UTC"), now)
