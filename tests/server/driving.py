"""Use the pages of one upload as a browser without scripts would."""

import csv
import html
import io
import re
import time
from urllib.parse import parse_qs


def field(page, name):
    """A hidden field of the term's form."""
    return html.unescape(re.search(rf'class="term".*?name="{name}" value="([^"]*)"', page.text, re.S)[1])


class Job:
    def __init__(self, client, data, name="terms.csv"):
        self.client, self.page = client, client.post("/jobs", files={"file": (name, data)})
        self.address = self.page.url.path

    def get(self, path="", **values):
        return self.client.get(f"{self.address}/{path}".rstrip("/"), params=values)

    def post(self, path, **form):
        return self.client.post(f"{self.address}/{path}", data=form)

    def mapped(self, **form):
        self.post("map", **form).raise_for_status()
        return self.finished()

    def finished(self):
        for _ in range(1200):
            if "data-watch" not in self.get().text:
                break
            time.sleep(0.1)
        return self

    def form(self, term, having=""):
        """The place of the first unit whose line has a term and some more, and what was last seen of it."""
        lines = re.findall(
            r'(?s)place=(\d+)"[^>]*>([^<]*</a>\s*<div.*?)</div>', self.get("review", show="all", q=term).text
        )
        place = next(place for place, line in lines if having in line)
        return {"place": place, "seen": field(self.get("review", show="all", place=place), "seen")}

    def decide(self, term, having="", view="all", **form):
        return self.post(f"review?show={view}", **self.form(term, having) | form)

    def undo(self, saved, **form):
        return self.post(
            f"review?done={parse_qs(saved.url.query.decode())['done'][0]}", action="undo", **form
        )

    def rows(self):
        text = self.get("download", format="csv").content.decode("utf-8-sig")
        return list(csv.DictReader(io.StringIO(text)))
