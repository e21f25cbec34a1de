"""Browser profiles that serve one visitor after another.

A new profile spends most of a short test on fetching and compiling Streamlit and Plotly. A used one
has them ready, and is wiped of all else.
"""

from urllib.parse import urlsplit

# A new tab joins the process that already has the site's compiled scripts.
SHARE_PROCESSES = "--process-per-site"


class _Profile:
    def __init__(self, browser, home, options):
        self.options, self.context = options, browser.new_context(**options)
        # This tab stays open, or the process would end with the visitor's.
        self._keepalive_page = self.context.new_page()
        self._keepalive_page.goto(home)
        self._devtools = self.context.new_cdp_session(self._keepalive_page)
        self._origins = set()
        self.context.on("page", lambda page: page.on("framenavigated", self._record_origin))

    def _record_origin(self, frame):
        address = urlsplit(frame.url)
        if address.netloc:
            self._origins.add(f"{address.scheme}://{address.netloc}")

    def is_free(self):
        return self.context.pages == [self._keepalive_page]

    def close_tabs(self):
        for page in self.context.pages:
            if page is not self._keepalive_page:
                page.close()

    def clear_storage(self):
        self.context.set_offline(False)
        self.context.unroute_all()
        self.context.clear_cookies()
        while self._origins:
            stored = {"origin": self._origins.pop(), "storageTypes": "local_storage,indexeddb"}
            self._devtools.send("Storage.clearDataForOrigin", stored)


class Profiles:
    """Stands in for the browser. Visitors who are there at the same time never share a profile."""

    def __init__(self, browser, home):
        self._browser, self._home, self._profiles = browser, home, []

    def new_context(self, **options):
        for profile in self._profiles:
            if profile.options == options and profile.is_free():
                profile.clear_storage()
                return profile.context
        self._profiles.append(_Profile(self._browser, self._home, options))
        return self._profiles[-1].context

    def close_tabs(self):
        for profile in self._profiles:
            profile.close_tabs()
