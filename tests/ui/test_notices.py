import logging

from ui.panels.notices import MAX_SHOWN, Notices
from ui.terminal.console import logging_to


def texts(notices):
    return [notice.text for notice in notices.current]


def test_a_warning_outlasts_a_hint():
    with logging_to(notices := Notices()):
        logging.getLogger("core.formats").warning("%s is odd", "100%.json")
    notices.add("a hint")
    for _ in range(80):
        notices.age(0.1)
    assert texts(notices) == ["100%.json is odd"]


def test_a_notice_survives_the_stall_that_it_was_logged_in():
    notices = Notices()
    notices.add("compiling")
    notices.age(60)
    assert texts(notices) == ["compiling"]


def test_a_notice_replaces_one_with_its_topic_or_text():
    notices = Notices()
    for text, topic in [("slow", "speed"), ("black", ""), ("fast", "speed"), ("black", "")]:
        notices.add(text, topic=topic)
    assert texts(notices) == ["fast", "black"]


def test_a_flood_leaves_the_newest():
    notices = Notices()
    for number in range(100):
        notices.add(str(number))
    assert texts(notices) == [str(number) for number in range(100 - MAX_SHOWN, 100)]
