"""The messages that the source asks the catalogues for, and what a catalogue gets wrong."""

import gettext
import re
from functools import cache
from string import Formatter

from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

from tests.support.process import PROJECT

KEYWORDS = {"say": None, "label": None, "N_": None, "plural": (1, 2)}
FORMS = {"nth": {"m", "f", "n"}, "length": {"short"}, "on": {"short"}, "off": {"short"}}  # of the inflected fields
COUNTS = range(1, 125)


@cache
def messages_in_source():
    methods, options = [("**.py", "python"), ("**.html", "jinja2")], {"**.html": {"silent": "false"}}
    found = extract_from_dir(PROJECT / "bot", methods, options, KEYWORDS)
    return list(dict.fromkeys(message for _, _, message, _, _ in found))


def faults_of(file, messages):
    catalogue = read_po(file)
    translations = {each.id: each.string for each in catalogue if each.id and not each.fuzzy}
    form_for = gettext.c2py(catalogue.plural_expr)
    faults = []
    if len({(form_for(n), catalogue.locale.plural_form(n)) for n in COUNTS}) != catalogue.num_plurals:
        faults.append("Plural-Forms joins what CLDR tells apart")
    elif len(set(map(form_for, COUNTS))) != catalogue.num_plurals:
        faults.append("Plural-Forms leaves a form unused")
    for source in messages:
        translation = translations.pop(source, None)
        if isinstance(source, tuple) and translation:
            pairs = {(source[n != 1], translation[form_for(n)]) for n in COUNTS}
        else:
            pairs = {(source, translation)}
        if not all(theirs for _, theirs in pairs):
            faults.append(f"missing: {source}")
        elif not all(_matches(ours, theirs) for ours, theirs in pairs):
            faults.append(f"mismatched: {source}")
    return faults + [f"unused: {source}" for source in translations]


def _matches(ours, theirs):
    """Whether it has the same fields and tags, and asks only for forms that exist."""
    has_forms = all(form in FORMS.get(name, ()) for _, name, form, _ in Formatter().parse(theirs) if form)
    return has_forms and _fields_and_tags(ours) == _fields_and_tags(theirs)


def _fields_and_tags(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}, re.findall(r"</?\w+", text)
