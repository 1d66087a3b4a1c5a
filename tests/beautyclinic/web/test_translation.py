"""Every page, in Chinese."""

import io
import re
import shutil
import subprocess
from contextlib import chdir
from gettext import GNUTranslations
from html.parser import HTMLParser
from itertools import chain
from pathlib import Path
from pprint import pformat

import pytest
from django.core.management import call_command
from django.test import override_settings
from django.urls import reverse
from django.utils import translation

from tests import factories
from tests.beautyclinic.web.every_page import MARKUP, answers_to_posts, fill_clinic, pages_in, reader
from tests.beautyclinic.web.screen import Screen
from training.keypoints.runs import DEFAULT_STEPS
from training.papers.experiments import plans
from training.papers.settings import CHOICES
from training.recipes import RECIPES

pytestmark = pytest.mark.one_deployment

ROOT = Path(__file__).parents[3]
TEMPLATES = {str(path.relative_to(ROOT / "templates")): path for path in (ROOT / "templates").rglob("*.*")}
CHINESE = "zh_Hant/LC_MESSAGES"
GAPS = r"%\(\w+\)\w|{.*?}|<.*?>"
# Abbreviations and symbols stay as Taiwan's clinicians write them.
ABBREVIATIONS = r"[A-Z]+|[npkt]|dz|mm|doi:[\w./]+|WebP|Big5|\.(tem|pts|asf|txt)"
PROPER_NAMES = r"Beauty Clinic|English|SigLIP|ResNet|SQLite|Shift|Le Fort|Ricketts|Naini|Holm|Cohen|Henderson"
PROPER_NAMES += r"|Face Research Lab.*\d"
DATA = r"Test patient|T-\d+|Study \d|Imported ratings|surgeon|^[A-F]$|[\w.]+\.(jpg|png|json|safetensors)"
MODELS = r"(london|clinic|clinic-symmetry)-fast-\w+|keypoints-heatmap-\w+"
CODES = rf"(?<=\{{)\w+\}}|{MODELS}|(photo|rater|variant)-\d*|[A-Z]\d|[0-9a-f]{{64}}"
# What is typed on the command line, or written in a bundle.
RUNS = [*RECIPES, *plans.EXPERIMENTS, *DEFAULT_STEPS]
OPTIONS = [
    *RUNS,
    *map(str.capitalize, RUNS),
    *chain(*CHOICES.values()),
    "linear",
    "kernel",
    "all",
    "clinic",
    "best",
    "worst",
]
SAME_IN_EVERY_LANGUAGE = re.compile(
    rf"(?<![A-Za-z])({PROPER_NAMES}|{DATA}|{CODES}|{ABBREVIATIONS}|"
    rf"http://\S+|{'|'.join(sorted(map(str, OPTIONS), reverse=True))})(?![A-Za-z])"
)


class Page(HTMLParser):
    """What a person reads or hears, and apart from that the attributes that a browser parses."""

    def __init__(self, html):
        super().__init__()
        self.words, self.attributes = [], []
        self.feed(re.sub(r"<(script|code)\b.*?</\1>", "", html))

    def handle_starttag(self, tag, attributes):
        for name, value in attributes:
            if name in ("aria-label", "alt", "title", "placeholder"):
                self.words.append(value)
            elif value:
                # A polyline's "x,y" is the one rightful comma between digits.
                self.attributes.append(re.sub(r"(\S+),(\S+)", r"\1 \2", value) if name == "points" else value)

    def handle_data(self, data):
        self.words.append(data)


def english(texts):
    return {" ".join(text.split()) for text in texts if re.search("[A-Za-z]", SAME_IN_EVERY_LANGUAGE.sub("", text))}


@pytest.fixture(scope="module")
def extracted(tmp_path_factory):
    """The catalogues after the commands in docs/development.md, run on a copy: they write beside what they read."""
    if not shutil.which("xgettext"):
        pytest.skip("GNU gettext is not on PATH")
    copy = tmp_path_factory.mktemp("source")
    for folder in ("beautyclinic", "scoring", "training", "templates", "static"):
        shutil.copytree(
            ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__", "shipped*", "london")
        )
    locale = copy / "beautyclinic/locale"
    with chdir(copy), override_settings(LOCALE_PATHS=[locale]):
        call_command("makemessages", "-l", "zh_Hant", "-e", "py,html,svg", "-i", "tests", verbosity=0)
        call_command("makemessages", "-l", "zh_Hant", "-d", "djangojs", "-i", "vendor", verbosity=0)
    return locale / CHINESE


@pytest.fixture(autouse=True)
def english_afterwards():
    yield
    translation.deactivate()  # a request leaves its language on


def entries(compiled):
    return {key: text for key, text in GNUTranslations(io.BytesIO(compiled))._catalog.items() if key}


@pytest.mark.parametrize("domain", ["django", "djangojs"])
def test_every_message_is_translated_and_compiled_with_its_gaps_and_tags(extracted, domain):
    catalogue = extracted / f"{domain}.po"
    for lack in ("--untranslated", "--only-fuzzy"):
        assert subprocess.check_output(["msgattrib", "--no-obsolete", lack, catalogue], encoding="utf-8") == ""
    found = entries(subprocess.check_output(["msgfmt", "--check-format", "-o", "-", catalogue]))
    assert found == entries((ROOT / "beautyclinic/locale" / CHINESE / f"{domain}.mo").read_bytes())
    for key, text in found.items():
        source = key[0] if isinstance(key, tuple) else key
        assert set(re.findall(GAPS, source)) <= set(re.findall(GAPS, text)), key
        assert not re.search('["<>]', re.sub("|".join(map(re.escape, re.findall(GAPS, source))) or "^$", "", text)), key


def readable(response):
    if response["Content-Type"] == "application/pdf":
        text = subprocess.run(["pdftotext", "-", "-"], input=response.content, capture_output=True, check=True).stdout
        return text.decode().splitlines()
    page = Page(response.text)
    assert not [value for value in page.attributes if re.search(r"\d,\d", value)], response.request["PATH_INFO"]
    assert MARKUP not in response.text
    assert '<html lang="zh-hant">' in response.text or "<html" not in response.text
    return page.words


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not on PATH")
@pytest.mark.weights
def test_no_page_or_report_shows_english_in_chinese_is_cut_off_or_fails_axe(
    transactional_db, open_page, monkeypatch, settings
):
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright keeps an event loop in this thread
    person = factories.user("王", is_admin=True, is_doctor=True)
    seat, arguments = fill_clinic(person)
    screen = Screen(open_page(), person)
    for response in pages_in("en", person, seat, arguments, with_reports=False):
        screen.check(response, in_full=False)
    # With a decimal comma, which must not reach an attribute in a language that has one.
    settings.FORMAT_MODULE_PATH = ["tests.formats", settings.FORMAT_MODULE_PATH]
    left, used = {}, set()
    for response in chain(
        pages_in("zh-TW", person, seat, arguments), answers_to_posts(person, seat.user, *arguments["visits"][1])
    ):
        if response.get("Content-Type", "").startswith(("text/html", "application/pdf")):
            left |= dict.fromkeys(english(readable(response)), response.request["PATH_INFO"])
            used |= {template.name for template in response.templates}
            screen.check(response)
    assert not left, pformat(left, width=200)
    assert set(TEMPLATES) - used == set()
    assert not screen.faults, pformat(screen.faults, width=200)


@pytest.mark.parametrize(
    ("browser_wants", "chosen", "shown"),
    [("zh-TW", "", "zh-hant"), ("zh-TW", "en", "en"), ("de", "zh-hant", "zh-hant"), ("de", "", "en")],
)
def test_the_language_is_the_persons_choice_or_else_their_browsers(doctor, browser_wants, chosen, shown):
    reader(doctor).post(reverse("language"), {"language": chosen})
    assert f'<html lang="{shown}">' in reader(doctor, browser_wants).get(reverse("today")).text


def test_no_branch_of_a_template_has_bare_words():
    for name, path in TEMPLATES.items():
        source = path.read_text(encoding="utf-8")
        bare = re.sub(
            r"{% block look %}\w+|{% blocktranslate.*?{% endblocktranslate %}|{%.*?%}|{{.*?}}|{#.*?#}", " ", source
        )
        assert not english(Page(bare).words), name


def test_every_sentence_in_a_script_is_in_the_catalogue_that_browsers_get(db):
    served = reader().get(reverse("script_catalogue")).text
    scripts = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "static/js").iterdir())
    scripts = re.sub('"(Escape|Location)"', "", scripts)  # a key and a header
    sentences = re.findall(r'["`]((?:[A-Z][a-z]+|%\(\w+\)s)(?: [^"`\n]+)?)["`]', scripts)
    assert len(sentences) > 10
    assert [one for one in sentences if not re.search(rf'"{re.escape(one)}": ".*\\u', served)] == []
