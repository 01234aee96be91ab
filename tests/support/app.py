"""The web app on a world's port, and a visitor who uses it as a browser without JavaScript would."""

import hmac
import json
import re
from contextlib import asynccontextmanager
from urllib.parse import urlencode, urljoin

import aiohttp
from bs4 import BeautifulSoup

from bot.web.site import Site
from tests.support.loopback import free_port
from tests.support.telegram import TOKEN


@asynccontextmanager
async def serving_app(world, **settings):
    """Yield the app's root. Pages need none of the bot's own tasks, so the test still moves the clock."""
    root = f"http://127.0.0.1:{(port := free_port())}"
    world.without_model()
    world.configure(**{"PORT": port, "PUBLIC_URL": root} | settings)
    await world.start()
    async with Site(world.app.services, world.intake.accept, world.app.is_healthy).serving():
        yield root


async def link_for(person):
    return re.search(r"https?://\S+", (await person.says("/app")).text)[0]


def launch_data(world, person, token=TOKEN):
    fields = {"auth_date": str(int(world.clock.wall.timestamp())), "user": json.dumps({"id": person.id})}
    signed = "\n".join(f"{name}={value}" for name, value in sorted(fields.items()))
    key = hmac.digest(b"WebAppData", token.encode(), "sha256")
    return urlencode(fields | {"hash": hmac.digest(key, signed.encode(), "sha256").hex()})


class Visitor:
    def __init__(self, root):
        self.root, self.url, self.status, self.page, self.headers, self.body = root, root, 0, None, {}, b""
        self.session = aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True))

    async def sign_in(self, person):
        await self.open(await link_for(person))
        await self.request("POST", self.page.form["action"])
        self.home = self.url.rpartition("/")[0]
        return self

    async def request(self, method, url, **more):
        async with self.session.request(method, urljoin(self.url, url), **more) as response:
            self.url, self.status, self.headers = str(response.url), response.status, response.headers
            self.body = await response.read()
        self.page = BeautifulSoup(self.body if "html" in response.content_type else "", "html.parser")
        return self

    async def open(self, path):
        """Open an address, or a path in the visitor's own agenda."""
        return await self.request("GET", path if path.startswith(("http", "/")) else f"{self.home}/{path}")

    async def follow(self, words):
        link = next(each for each in self.page.select("main a, dialog a, .switcher a") if words in _name_of(each))
        return await self.request("GET", link["href"])

    def filled(self, words, /, **typed):
        """Return the address and the fields of the form whose button has these words. None unticks a box."""
        buttons = [
            each for each in self.page.select("dialog button") + self.page.select("button") if words in _name_of(each)
        ]
        assert buttons, f"no button with {words!r} in: {self.text}"
        button = next((each for each in buttons if _name_of(each) == words), buttons[0])
        form = self.page.find(id=button["form"]) if button.has_attr("form") else button.find_parent("form")
        known = {field["name"] for field in form.select("[name]")}
        assert known.issuperset(typed), f"the form has only {known}"
        fields = [pair for pair in _values(form) if pair[0] not in typed]
        fields += [(button["name"], button["value"])] if button.has_attr("name") else []
        for name, value in typed.items():
            fields += [
                (name, str(each)) for each in (value if isinstance(value, list) else [value]) if each is not None
            ]
        return form["action"], fields

    async def press(self, words, /, **typed):
        action, fields = self.filled(words, **typed)
        return await self.request("POST", action, data=fields)

    def text_of(self, selector):
        return " ".join(" ".join(each.get_text(" ").split()) for each in self.page.select(selector))

    def value_of(self, name):
        return [value for form in self.page.select("main form") for key, value in _values(form) if key == name]

    @property
    def text(self):
        return self.text_of("main")

    @property
    def notice(self):
        return self.text_of("#notice")

    @property
    def question(self):
        return self.text_of("#question")

    @property
    def problem(self):
        return self.text_of("#problem")


def _name_of(element):
    return element.get("aria-label") or " ".join(element.get_text(" ").split())


def _values(form):
    for field in form.select("input[name], select[name], textarea[name]"):
        if field.name == "select":
            yield field["name"], (field.select_one("[selected]") or field.option)["value"]
        elif field.name == "textarea":
            yield field["name"], field.get_text()
        elif field.get("type") not in ("checkbox", "radio") or field.has_attr("checked"):
            yield field["name"], field.get("value", "on" if field.get("type") == "checkbox" else "")
