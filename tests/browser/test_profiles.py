"""No test may inherit another's visitor."""

STORE = "localStorage.mark = sessionStorage.mark = 'old'; document.cookie = 'mark=old'"
STORED = "[localStorage.mark, sessionStorage.mark, document.cookie.match('mark=')]"


def test_a_profile_is_used_again_only_when_it_is_free_and_wiped(visit, server):
    address = f"{server.url}/_stcore/health"
    first = visit(url=address)
    first.page.evaluate(STORE)
    assert visit(url=address).page.evaluate(STORED) == [None] * 3
    first.close_tab()
    later = visit(url=address)
    assert later.context is first.context and later.page.evaluate(STORED) == [None] * 3
