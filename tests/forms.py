"""Forms as a browser holds and sends them."""

from html.parser import HTMLParser


class OpenForm(HTMLParser):
    """The fields of a page's first form, as they are when it opens."""

    def __init__(self, client, path, page=None):
        super().__init__()
        self.client, self.path, self.fields, self._open = client, path, {}, None
        self.page = page or client.get(path)
        self.feed(self.page.text[self.page.text.index("<main") :].partition("</form>")[0])

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag in ("textarea", "select"):
            self._open = tag, given["name"]
            self.fields[given["name"]] = [""]
        elif tag == "option" and "selected" in given:
            self.fields[self._open[1]] = [given["value"]]
        elif tag == "input" and "name" in given and (given.get("type") != "checkbox" or "checked" in given):
            default = "on" if given.get("type") == "checkbox" else ""
            self.fields.setdefault(given["name"], []).append(given.get("value", default))
        elif tag == "button" and "name" in given:
            self.fields[given["name"]] = [given.get("value", "")]

    def handle_data(self, text):
        if self._open and self._open[0] == "textarea":
            self.fields[self._open[1]] = [text.removeprefix("\n").replace("\n", "\r\n")]

    def handle_endtag(self, tag):
        if tag in ("textarea", "select"):
            self._open = None

    def send(self, **changes):
        return self.client.post(self.path, self.fields | changes)

    def sent(self, **changes):
        """The form on the page that answers."""
        return OpenForm(self.client, self.path, self.send(**changes))
