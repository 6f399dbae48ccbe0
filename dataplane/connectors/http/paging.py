"""Stops paging that would never end."""

from hashlib import sha256

from dataplane.errors import SourceError

MAX_PAGES = 100_000


class PageGuard:
    """One for each extract."""

    def __init__(self) -> None:
        self._seen: set[bytes] = set()

    def visit(self, page: str) -> None:
        """Call it with each page's link, cursor or whatever else must not come twice."""
        digest = sha256(page.encode(errors="replace")).digest()
        if digest in self._seen:
            raise SourceError(
                f"The source's paging repeats itself after page {len(self._seen)}, so it would never end. Check the "
                "table's paging options, or tell the source's owner.",
                code="paging_repeats",
            )
        if len(self._seen) >= MAX_PAGES:
            raise SourceError(
                f"The source has more than {MAX_PAGES:,} pages, which is the limit for one load. Ask for larger pages "
                "or for fewer records.",
                code="too_large",
            )
        self._seen.add(digest)
