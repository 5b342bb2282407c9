"""Times of day: what a person types, a board's clock, daylight saving, and downtime."""

import csv
import json
import math
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from edge_tools.replay.period import period
from edge_tools.replay.selection import Selection
from edge_tools.report.calendar import by_hour
from tests.report.logs import Recording, unix

in_berlin = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def whens(found):
    return [event["when"] and event["when"][:19] for event in found["boards"][0]["latest"]]


def outages(found):
    return [(one["since"][11:19], one["until"][11:19], one["cause"]) for one in found["boards"][0]["down"]]


@pytest.mark.parametrize(
    ("since", "until", "start", "end"),
    [
        ("22:00", "06:00", "2025-06-01 22:00", "2025-06-02 06:00"),
        ("8:00", "17:00", "2025-06-02 08:00", "2025-06-02 17:00"),
        ("Yesterday 22:00", "today", "2025-06-01 22:00", "2025-06-02 00:00"),
        ("2025-03-29 22:00", "06:00", "2025-03-29 22:00+01:00", "2025-03-30 06:00+02:00"),
        ("22:00", "2025-01-01T06:00:30", "2024-12-31 22:00", "2025-01-01 06:00:30"),
        ("2025-10-26 02:15", "02:45", "2025-10-26 02:15+02:00", "2025-10-26 02:45+01:00"),
        ("2025-10-26T02:15+01:00", "2025-10-26 12:00Z", "2025-10-26 01:15Z", "2025-10-26 13:00"),
    ],
)
def test_a_period_is_what_a_person_means_at_nine_on_the_second_of_june(since, until, start, end):
    assert period(since, until, now=unix("2025-06-02 09:00")) == (unix(start), unix(end))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--since", "01/02/2027"], "ambiguous"),
        (["--until", "1.2.27 10:00"], "ambiguous"),
        (["--since", "25:00"], "hour must be"),
        (["--since", "2027-02-30"], "out of range"),
        (["--since", ""], "write it like"),
        (["--since", "today", "--until", "yesterday"], "is not before"),
    ],
)
@pytest.mark.parametrize("command", ["report", "replay"])
def test_a_bad_time_is_refused_with_the_cause(edgetrack, command, flags, cause):
    assert cause in edgetrack(command, "log", *flags, fails=True)


@in_berlin
@given(st.times(), st.times(), st.integers(1735689600, 1767225600))
def test_two_bare_times_give_the_latest_such_stretch(since, until, now):
    start, end = period(f"{since:%H:%M}", f"{until:%H:%M}", now)
    assert now - 25 * 3600 <= start < now and start < end <= start + 26 * 3600


@in_berlin
@given(st.sampled_from(["Europe/Berlin", "Asia/Kathmandu"]), st.floats(0, 3e5), st.floats(1, 3e5))
def test_hours_share_out_any_stretch_whole(zone, name, after_s, length_s):
    zone(name)
    hours = dict(by_hour((start := unix("2025-10-24") + after_s, start + length_s)))
    assert math.isclose(sum(hours.values()), length_s, abs_tol=1e-3) and max(hours.values()) <= 3600


def test_a_night_is_chosen_across_midnight_and_restarts(log, report, edgetrack):
    for start in ("2025-06-01 21:59:50", "2025-06-01 23:59:50", "2025-06-02 05:59:50"):
        with Recording(log, start) as run:
            run.wait(5).cross("left").wait(5).cross("right").wait(5)
    night = "--since", "2025-06-01 22:00", "--until", "06:00"
    expected = ["2025-06-01T22:00:00", "2025-06-01T23:59:55", "2025-06-02T00:00:00", "2025-06-02T05:59:55"]
    assert whens(report(log, *night)) == expected
    messages = map(json.loads, edgetrack("replay", log, *night, "--json").splitlines())
    assert [one["wall"] for one in messages if one.get("phase") == "start"] == list(map(unix, expected))
    assert "it runs from 2025-06-01 21:59:50" in edgetrack("replay", log, "--since", "2025-07-01", fails=True)


def test_the_hour_that_comes_twice_is_two_hours(log, report):
    with Recording(log, "2025-10-26 02:59:50+02:00") as run:
        run.wait(5).cross("left").wait(10).cross("left").cross("left").wait(1)
    hours = {hour["hour"][11:]: hour["counts"]["door"]["left"] for hour in report(log)["hours"]}
    assert hours == {"02:00:00+02:00": 1, "02:00:00+01:00": 2}


@pytest.mark.parametrize("wrong", ["1970-01-02", "2025-05-20 18:00", "2025-06-01 10:30"])
@pytest.mark.parametrize("blind", [False, True])
def test_times_from_before_the_clock_was_set_are_corrected(log, report, wrong, blind):
    with Recording(log, wrong) as run:
        meanwhile = run.blind if blind else run.wait
        run.wait(10).cross("left")
        meanwhile(10).set_clock("2025-06-01 10:00:20")
        meanwhile(10).wait(10).cross("right")
    found = report(log, "--since", "2025-06-01 10:00")
    assert whens(found) == ["2025-06-01T10:00:10", "2025-06-01T10:00:40"]


def test_a_jump_deep_in_a_long_run_is_found(log, report):
    with Recording(log, "1970-01-02") as run:
        run.wait(10).cross("left").wait(1490).set_clock("2025-06-01 10:25").wait(1000).cross("left")
    assert whens(report(log)) == ["2025-06-01T10:00:10", "2025-06-01T10:41:40"]


def test_a_jump_corrects_an_earlier_run_of_the_same_boot(log, report):
    with Recording(log, "2025-05-20 18:00", uptime_s=20) as run:
        run.wait(10).cross("left")
    with Recording(log, "2025-05-20 18:01", uptime_s=80) as run:
        run.wait(10).set_clock("2025-06-01 10:01:10").wait(10)
    assert whens(report(log)) == ["2025-06-01T10:00:10"]


@pytest.mark.parametrize("wrong", ["1970-01-02", "2025-06-01 09:17"])
def test_a_clock_that_was_never_set_gives_counts_but_no_times(log, report, edgetrack, wrong):
    for start in ("2025-06-01 10:00", wrong, "2025-06-01 10:30"):
        with Recording(log, start) as run:
            run.wait(10).cross("left")
    found = report(log)
    assert (found["counts"]["door"]["left"], found["hours"][0]["counts"]["door"]["left"]) == (3, 2)
    assert whens(found) == ["2025-06-01T10:00:10", None, "2025-06-01T10:30:10"]
    assert outages(found) == [("10:00:10", "10:30:00", "clock")]
    assert report(log, "--since", "2025-01-01")["boards"][0]["left_out"] == [2]
    assert "Run 2: the time of day is unknown, since the board's clock was not set" in edgetrack("report", log)


@pytest.mark.parametrize("steady", [True, False])
def test_downtime_has_its_cause_and_moves_no_event(log, report, steady):
    with Recording(log, "2025-06-01 10:00") as run:
        run.wait(60).cross("left").blind(120, steady).wait(60).cross("left")
    with Recording(log, "2025-06-01 12:00") as run:
        run.wait(60)
    found = report(log)
    assert whens(found) == ["2025-06-01T10:01:00", "2025-06-01T10:04:00"]
    assert outages(found) == [("10:01:00", "10:03:01", "camera"), ("10:04:00", "12:00:00", "service")]
    assert [hour["watched"] for hour in found["hours"]] == [0.033, 0, 0.983]
    inside = report(log, "--since", "2025-06-01 10:02", "--until", "10:02:30")
    assert outages(inside) == [("10:02:00", "10:02:30", "camera")]
    assert inside["counts"]["door"] == {"left": 0, "right": 0}


def test_an_hour_that_nobody_watched_is_not_a_zero(log, edgetrack):
    for start in ("2025-06-01 10:59", "2025-06-01 12:00"):
        with Recording(log, start) as run:
            run.wait(30)
    rows = {line[4:9]: line[9:].split() for line in edgetrack("report", log).splitlines()}
    assert (rows["10:00"][:3], rows["11:00"]) == (["0"] * 3, ["–"] * 4 + ["0%"])


def test_a_deleted_segment_is_not_blamed_on_the_camera(log, report):
    with Recording(log, "2025-06-01 10:00") as run:
        run.wait(1300)
    next(log.glob("*-000002.mcap")).unlink()
    assert outages(report(log)) == [("10:10:00", "10:20:01", "log")]


def test_the_time_of_an_outage_leads_back_to_the_run(log):
    with Recording(log, "2025-06-01 10:00") as run:
        run.wait(10).blind(20, steady=False).wait(10)
    wall = Selection(log, dated=True).runs()[0].wall
    assert [wall.time_of(wall.at(time)) for time in (1.0, 10.0, 11.0, 20.0)] == [1, 10, 11, 20]


def test_the_csv_and_parquet_hold_one_table_with_the_time_of_day_last(log, edgetrack):
    import duckdb

    with Recording(log, "1970-01-02") as run:
        run.wait(2, lambda second: {7: [second, 2, 3, 4]}).event("=fall", target=7).set_clock("2025-06-01 10:00").wait(
            2
        )
    edgetrack("replay", log, "--csv", "t.csv", "--parquet", "t.parquet")
    heading, *rows = csv.reader(Path("t.csv").read_text("utf-8-sig").splitlines())
    assert [row[-3:] for row in rows] == [
        ["", "", "2025-06-01T09:59:59.000+02:00"],
        ["'=fall", "", "2025-06-01T10:00:00.000+02:00"],
    ]
    assert duckdb.sql("from 't.parquet'").columns == heading and heading[-1] == "wall"
    assert duckdb.sql("select target, x, events, epoch(wall) from 't.parquet'").fetchall() == [
        (7, 0.0, None, unix("2025-06-01 09:59:59")),
        (7, 1.0, "=fall", unix("2025-06-01 10:00")),
    ]


def test_a_laptop_that_slept_has_not_had_its_clock_set(log, report):
    with Recording(log, "2025-06-01 10:00") as run:
        run.wait(60).cross("left").wait(5).sleep(7200).wait(60).cross("left").wait(5)
    assert whens(report(log)) == ["2025-06-01T10:01:00", "2025-06-01T12:02:05"]
