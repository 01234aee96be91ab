"""The server's changes into the agenda."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from datetime import timedelta

from scheduler.agenda import limits, sharing
from scheduler.ical import identity, importing, merging
from scheduler.ical.events import Event, ImportOutcome
from scheduler.ical.exchange import event_of
from scheduler.ical.matching import EventMatch
from scheduler.sync import versions
from scheduler.sync.context import SyncContext
from scheduler.sync.failures import SyncFailed
from scheduler.sync.news import Overruled, Settled, Survived, shifts
from scheduler.sync.remote import Version
from scheduler.sync.versions import Merged
from storage import calendars, items
from storage.enums import CalendarKind, Trouble
from storage.tables import Item, Resource

LATE_ALARMS = timedelta(minutes=15)  # an alarm that fell due between two syncs still comes, this long after


@dataclass(frozen=True)
class FetchedResource:
    version: Version
    events: list[Event]
    is_echo: bool = False  # fetched just after the server took our version


def take(context: SyncContext, fetched: Mapping[str, FetchedResource], listed: Container[str]) -> None:
    tx, calendar = context.tx, context.calendar
    known = calendars.resources_at(tx, calendar, fetched)
    new = [Resource(calendar_id=calendar.id, href=href) for href in fetched if href not in known]
    if new and items.count_unfinished(tx, context.chat, context.now) >= limits.MAX_UPCOMING_ITEMS:
        raise SyncFailed(Trouble.FULL)
    tx.add_all(new)
    tx.flush()
    linked = calendars.items_of(tx, known.values())
    holders = items.by_uid(tx, context.chat, {event.uid for one in fetched.values() for event in one.events})
    context.agenda.prepare([*holders.values(), *(item for found in linked.values() for item in found)])
    for resource in (*known.values(), *new):
        _Pull(context, resource, fetched[resource.href], holders, listed).into(linked[resource.id])


def read_again(context: SyncContext, hrefs: list[str]) -> None:
    """After the default reminder has changed."""
    found = ((resource, resource.text or "") for resource, _ in context.at(*hrefs))
    take(
        context,
        {r.href: FetchedResource(Version(r.etag or "", text), context.lens.read(text)) for r, text in found},
        hrefs,
    )


def delete_here(context: SyncContext, hrefs: list[str]) -> None:
    """What was changed in the chat meanwhile stays."""
    for resource, its_items in context.at(*hrefs):
        for item in its_items:
            if not item.unsent:
                _cancel(context, item)
        context.forget(resource, its_items)


def _cancel(context: SyncContext, item: Item) -> None:
    old = event_of(item)
    context.news += shifts(old, replace(old, cancelled=True), context.lens.zone, context.now)
    context.agenda.cancel(item)


class _Pull:
    """One resource's new version, against the last that both sides had."""

    def __init__(
        self,
        context: SyncContext,
        resource: Resource,
        new: FetchedResource,
        holders: dict[str, Item],
        listed: Container[str],
    ) -> None:
        self._context, self._resource, self._new = context, resource, new
        self._holders, self._listed = holders, listed
        self._lens, sent = context.lens_for(resource), resource.sent
        self._has_arrived = bool(sent and (new.is_echo or self._lens.has_arrived(resource.text, sent, new.events)))
        self._base = sent if self._has_arrived else resource.text

    def into(self, linked: list[Item]) -> None:
        context, resource, events = self._context, self._resource, self._new.events
        for item in linked:
            item.unsent |= bool(resource.sent) and not self._has_arrived
            if not events:  # it cannot be read any more, which is no deletion
                item.read_only, item.unsent = True, False
        left = list(linked) if events else []
        for event in events:
            is_only = len(events) == len(linked) == 1
            its_item = next((one for one in left if is_only or one.uid in (event.uid, self._apart(event))), None)
            if its_item:
                left.remove(its_item)
            self._store(event, its_item or self._adopted(event))
        for item in left:
            _cancel(context, item)
            item.resource_id, item.unsent = None, False
        resource.etag, resource.text = self._new.version
        resource.sent, resource.lead_minutes = None, context.lens.lead_minutes
        if not any(item.unsent for item in linked):
            resource.hold = None
            context.news += [Settled(item) for item in linked if self._has_arrived]

    def _apart(self, event: Event) -> str:
        return f"{event.uid}{identity.SUFFIX}{self._resource.id}"

    def _adopted(self, event: Event) -> Item | None:
        """The item that the chat has of this event already: imported, from an earlier connection, or moved there."""
        context, item = self._context, self._holders.get(event.uid)
        if not item:
            return None
        if item.resource_id:
            other = context.tx.get_one(Resource, item.resource_id)
            if other.calendar_id != context.calendar.id or other.href in self._listed:
                return None
            self._base, self._lens = other.text or other.sent, context.lens_for(other)
            item.unsent |= bool(other.sent)
            return item
        if context.calendar.kind == CalendarKind.FEED:
            is_free = not item.uid.endswith(identity.OWN) and identity.is_same(event_of(item), event)
            return item if is_free or item.cancelled else None
        self._base = None if item.cancelled else item.source
        before = self._lens.read(self._base)
        item.unsent = versions.is_whole(before) and merging.differ(
            before[0], self._lens.as_sent(event_of(item), item.source or "")
        )
        return item

    def _store(self, theirs: Event, item: Item | None) -> None:
        context, text = self._context, self._new.version.text
        stored = event_of(item) if item else None
        if item and stored:
            merged = self._merged(item, stored, theirs)
            event = replace(merged.event, uid=item.uid, source=item.source)
            if event != stored:
                outcome = ImportOutcome.NEW if stored.cancelled else ImportOutcome.UPDATED
                self._write(EventMatch(outcome, replace(event, source=text), item))
            if merged.own:
                context.news.append(Overruled(item, merged.own))
            else:
                context.news += shifts(stored, event, context.lens.zone, context.now)
        elif theirs.cancelled:
            return
        else:
            uid = self._apart(theirs) if theirs.uid in self._holders else theirs.uid
            item = self._holders[uid] = self._write(
                EventMatch(ImportOutcome.NEW, replace(theirs, uid=uid, source=text))
            )
        item.calendar_id, item.resource_id, item.source = context.calendar.id, self._resource.id, text
        item.read_only = not (versions.is_whole(self._new.events) and item.kind in sharing.kinds_for(context.calendar))
        item.unsent &= not item.read_only

    def _write(self, match: EventMatch) -> Item:
        now, last = self._context.now, self._context.calendar.synced_at
        is_news = last and self._resource.text != self._new.version.text
        return importing.store(self._context.agenda, match, max(last, now - LATE_ALARMS) if last and is_news else now)

    def _merged(self, item: Item, stored: Event, theirs: Event) -> Merged:
        lens, before = self._lens, self._lens.read(self._base)
        base = next((one for one in before if one.uid == theirs.uid or len(before) == 1), None)
        if item.cancelled and not (base and base.cancelled):
            if item.unsent and not theirs.cancelled:
                if versions.says_the_same(self._base, self._new.version.text) or self._new.is_echo:
                    return Merged(stored, None)
                self._context.news.append(Survived(item, was_cancelled_here=True))
            item.unsent = False
            return Merged(replace(theirs, sequence=stored.sequence), None)
        if not base:  # nothing says who has changed what
            ours = next(iter(lens.read(lens.new_text(stored))), stored)
            merged = lens.merge(stored, replace(ours, alarms=()), ours, theirs)
            return Merged(merged.event, stored if merging.differ(stored, merged.event) else None)
        ours = lens.as_sent(stored, self._base or "") if item.unsent and versions.is_whole(before) else base
        if self._has_arrived:  # a server that drops alarms takes no reminder away
            base = replace(base, alarms=tuple(set(base.alarms) & set(theirs.alarms)))
        merged = lens.merge(stored, base, ours, theirs)
        if merging.differ(base, ours) and not versions.is_whole(self._new.events):  # the change has nowhere to go
            return Merged(lens.merge(stored, ours, ours, theirs).event, stored)
        return merged
