"""How measurements and their limits stand on a card, and in a message to a manager."""

from markupsafe import Markup

from bot.features.measurements import views
from bot.views import items, managed
from bot.views.messages import Message, bold, button, dotted, lines
from bot.views.records import RECORD_VIEWS, RecordView
from bot.views.translator import Translator
from scheduler.agenda.records import Row
from scheduler.measurements import news
from scheduler.measurements.news import News
from scheduler.measurements.queries import Point
from scheduler.measurements.values import Bounds, bounds_of
from storage import chats, measurements, watches
from storage.database import Tx
from storage.tables import Chat, Json, Measurement, MeasurementLimit


class _View(RecordView[Row]):
    is_urgent = False  # it makes a sound in the manager's quiet hours too

    def news(self, tx: Tx, say: Translator, manager: Chat, content: Json) -> Message:
        told = News.model_validate(content)
        watch = watches.by_id(tx, manager, told.watch_id)
        theirs = chats.peek(tx, watch.chat_id) if watch and watch.manages else None
        if not (watch and theirs):
            return Message(say("That watch has ended."))
        is_silent = not self.is_urgent and items.is_quiet(manager, say.now)
        say = Translator.of(theirs, say.now, reader=manager)
        buttons = [[button(say.label("🩺 Readings"), "measurements-anew")]]
        message = Message(self.told(tx, say, theirs, told, told.by or watch.name), buttons, silent=is_silent)
        return managed.addressed(say, watch, manager, message)

    def told(self, tx: Tx, say: Translator, chat: Chat, told: News, by: str) -> Markup:
        raise NotImplementedError


class MeasurementView(_View[Measurement]):
    is_urgent = True

    def title(self, say: Translator, row: Measurement) -> str:
        return views.title(say, Point.of(row))

    def card(self, tx: Tx, say: Translator, chat: Chat, row: Measurement) -> Markup:
        if row.removed:
            return say("🗑 Removed: {title}", title=dotted(self.title(say, row), views.when(say, Point.of(row))))
        bounds = bounds_of(measurements.limits(tx, chat).get(row.quantity))
        told = _managers(tx, say, chat) if news.is_news(row, bounds) else None
        return lines(
            _in_full(say, row, bounds, say("✅ Reading saved: {title}", title=bold(self.title(say, row)))),
            told and say("👀 This goes to {names}.", names=told),
        )

    def told(self, tx: Tx, say: Translator, chat: Chat, told: News, by: str) -> Markup:
        if not (row := measurements.by_id(tx, chat, told.measurement_id or 0)):
            return say("No readings yet.")
        if told.is_withdrawn:
            shown = dotted(self.title(say, row), views.when(say, Point.of(row)))
            return say("↩️ {name} has taken this reading back: {title}", name=bold(by), title=shown)
        return _in_full(say, row, told.bounds, "🩺 " + bold(self.title(say, row)))


class LimitView(_View[MeasurementLimit]):
    def title(self, say: Translator, row: MeasurementLimit) -> str:
        return say.label("{quantity}: limits", quantity=views.name(say, row.quantity))

    def card(self, tx: Tx, say: Translator, chat: Chat, row: MeasurementLimit) -> Markup:
        shown = _limits(say, row.quantity, bounds_of(row))
        if not row.bounds:
            return shown
        if told := _managers(tx, say, chat):
            return lines(shown, say("👀 Such a value goes to {names} at once.", names=told))
        return lines(
            shown, say("I will mark a value outside these limits. Nobody manages this chat, so nobody else is told.")
        )

    def told(self, tx: Tx, say: Translator, chat: Chat, told: News, by: str) -> Markup:
        return lines(say("✏️ {name} has changed this:", name=bold(by)), _limits(say, told.quantity, told.bounds))


def _in_full(say: Translator, row: Measurement, bounds: Bounds | None, heading: str) -> Markup:
    point = Point.of(row)
    note = f"📝 {point.note}" if point.note else None
    return lines(heading, f"🕒 {views.when(say, point)}", note, views.verdict(say, point.value, bounds))


def _limits(say: Translator, quantity: str, bounds: Bounds | None) -> Markup:
    name = bold(views.name(say, quantity))
    if not bounds:
        return say("🔕 {quantity} has no limits.", quantity=name)
    return say(
        "🔔 {quantity} is beyond its limits when it is {limits}.", quantity=name, limits=views.limits(say, bounds)
    )


def _managers(tx: Tx, say: Translator, chat: Chat) -> str:
    return say.listed([watch.watcher_name for watch in news.managers(tx, chat)])


RECORD_VIEWS.update({Measurement.__tablename__: MeasurementView(), MeasurementLimit.__tablename__: LimitView()})
