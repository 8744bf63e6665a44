"""The times of posts, as crawlers and spreadsheets write them, and the periods of a trend."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

UNITS = ("hour", "day", "week", "month", "year")

_MOST_PERIODS = 48
_NAME = re.compile(
    r"(?i)时间|時間|日期|(?:\b|_)(?:time|date|datetime|timestamp|created|published|posted)(?:at)?(?:\b|_)|(?-i:Time|Date)"
)
_NOT_THE_POSTS = re.compile("(?i)crawl|scrape|modif|updat|regist|user|birth|采集|抓取|爬取|注册|更新")
_CALENDAR = re.compile(r"(\d{4})[-/.年]\s?(\d\d?)[-/.月]\s?(\d\d?)日?(?:[\sT]*(\d\d?)[:时])?")
_CHINA = timezone(timedelta(hours=8))


def time_fields(names: Iterable[str]) -> list[str]:
    """Those that are named like the time of a post."""
    return [name for name in names if _NAME.search(name) and not _NOT_THE_POSTS.search(name)]


def hour_of(value: object) -> datetime | None:
    """By the clock that it is written in. A Unix time, in seconds or milliseconds, gives Beijing time."""
    text = str(value).strip()
    with suppress(ValueError):
        if re.fullmatch(r"1\d{9}(\d{3})?(\.\d+)?", text):
            moment = datetime.fromtimestamp(int(text[:10]), UTC).astimezone(_CHINA)
        elif found := _CALENDAR.match(text):
            moment = datetime(int(found[1]), int(found[2]), int(found[3]), int(found[4] or 0))
        else:
            moment = datetime.strptime(text, "%Y%m%d" if len(text) == 8 else "%a %b %d %H:%M:%S %z %Y")
        if 1970 < moment.year < 2200:  # the others are placeholders
            return datetime(moment.year, moment.month, moment.day, moment.hour)
    return None


def period_of(hour: datetime, unit: str) -> str:
    monday = hour - timedelta(hour.weekday())
    formats = "%Y-%m-%d %H:00", "%Y-%m-%d", "%Y-%m-%d", "%Y-%m", "%Y"
    return (monday if unit == "week" else hour).strftime(formats[UNITS.index(unit)])


def periods(hours: Iterable[datetime]) -> tuple[str, list[str]]:
    """The finest unit that gives few enough periods, and every period from the first to the last."""
    ordered = sorted(hours)
    first, last = ordered[0], ordered[-1]
    for unit, length in zip(UNITS, (1 / 24, 1, 7, 30.5, 365), strict=True):
        has_clock = unit != "hour" or any(hour.hour for hour in ordered)
        if has_clock and (last - first) / timedelta(length) < _MOST_PERIODS:
            break
    step = timedelta(hours=1 if unit == "hour" else 24)
    moments = (first + step * number for number in range((last - first) // step + 1))
    return unit, sorted({period_of(moment, unit) for moment in (*moments, last)})
