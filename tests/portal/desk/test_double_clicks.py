"""A double click sends a form twice at once. It is one success, however the two overlap."""

from functools import partial
from itertools import count

import pytest
from django.db import connection

from editorial.models import Decision, Manuscript
from editorial.teamwork.models import Comment
from portal.desk.writing.models import Unsaved
from tests.newsroom import write
from tests.portal.desk.pages import Desk, address, rows
from tests.portal.desk.test_two_editors import LEAD_UP, TYPED, after
from tests.portal.desk.writing.test_page import NEW, WORDS, Form


def overlapping(send, moment):
    """The replies, with the first request whole before this query of the second.

    There is only one reply if the second has fewer queries outside its own transactions.
    """
    depth, queries, replies = len(connection.atomic_blocks), count(), []

    def let_the_first_in(execute, sql, *rest):
        outside = len(connection.atomic_blocks) == depth and not sql.startswith(("RELEASE", "ROLL"))
        if outside and next(queries) == moment:
            replies.append(send())
        return execute(sql, *rest)

    with connection.execute_wrapper(let_the_first_in):
        replies.append(send())
    return replies


def decision(name, desk):
    page = desk.ask(after(desk, LEAD_UP[name]), name)
    return partial(desk.confirm, page, follow=False, **TYPED)


def in_bulk(verb, desk):
    key = write().key
    row = next(row for row in rows(desk.get("/desk/?tab=all")) if row.startswith(key))
    return partial(desk.post, "/desk/bulk/", {"verb": verb, "article": row, "confirmed": ""})


def story(path, desk):
    typed = WORDS | {"slug": f"quay-{Manuscript.objects.count()}", "action": "hand-in"}
    return partial(desk.post, path, Form(desk.get(path)).fields | typed)


def comment(desk):
    return partial(desk.post, address(write(), "manuscripts/1/comments/"), {"text": "Source?"})


FORMS = {
    "publish": (partial(decision, "publish"), Decision),
    "withdraw": (partial(decision, "withdraw"), Decision),
    "bulk hold": (partial(in_bulk, "hold"), Decision),
    "bulk reject": (partial(in_bulk, "reject"), Decision),
    "new story": (partial(story, NEW), Manuscript),
    "edit": (lambda desk: story(address(write("Draft"), "edit/"), desk), Manuscript),
    "comment": (comment, Comment),
}


@pytest.mark.parametrize("form", FORMS)
def test_both_succeed_and_one_thing_is_stored(admin, form):
    desk, (fill_in, stored) = Desk(admin), FORMS[form]
    for moment in count():
        send = fill_in(desk)
        before = stored.objects.count()
        replies = overlapping(send, moment)
        assert {reply.status_code for reply in replies} == {302}, moment
        assert (stored.objects.count(), Unsaved.objects.exists()) == (before + 1, False), moment
        if len(replies) == 1:
            break
    assert moment > 3
