"""What the report counts."""

import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import edge
from edge_tools.report.tally import Stays
from edge_tools.report.traffic import TRAIL_POINTS, Traffic
from tests.report.logs import SIZE, Recording

VERSION_1 = Path(__file__).parent.parent / "runtime/version-1/log"


def walk_right(second):
    return {1: [20 + 60 * second, 200, 40, 100]}


def test_counts_are_by_line_direction_zone_class_hour_and_day(log, report, edgetrack):
    with Recording(log, "2025-06-01 23:59:00") as run:
        run.wait(10).cross("right").wait(10).cross("right", label="dog").event("fall")
        run.wait(60).cross("right", type="muted").event("enter", "till").event("leave", "till").wait(5)
    found = report(log)
    assert found["counts"] == {"door": {"left": 0, "right": 3}, "till": {"enter": 1}}
    assert found["classes"]["dog"] == {"door": {"left": 0, "right": 1}, "till": {"enter": 0}}
    assert found["events"] == {"cross:door": 3, "fall": 1, "enter:till": 1, "leave:till": 1}
    assert {hour["hour"]: hour["counts"]["door"]["right"] for hour in found["hours"]} == {
        "2025-06-01T23:00:00+02:00": 2,
        "2025-06-02T00:00:00+02:00": 1,
    }
    assert {day["day"]: day["counts"]["till"]["enter"] for day in found["days"]} == {"2025-06-01": 0, "2025-06-02": 1}
    assert found["boards"][0]["latest"][0]["when"] == "2025-06-01T23:59:10+02:00"
    said = edgetrack("report", log)
    assert "door: 0 left, 3 right" in said and "person 2, dog 1" in said and "23:59:20  person 1  fall" in said


def test_a_stay_lasts_from_its_start_to_its_end_and_those_inside_are_present(log, report):
    with Recording(log, "2025-06-01 10:00") as run:
        run.wait(1)
        for target in (1, 2, 3):
            run.event("enter", "till", ["start"], target)
        for target, seconds in (1, 10), (2, 10), (3, 40):
            inside = [{"name": "enter", "zone": "till", "target": id, "began": 1.0} for id in range(target, 4)]
            run.wait(seconds, under_way=inside).event("enter", "till", ["end"], target, began=1.0)
    found = report(log)
    assert found["stays"] == {"till": {"count": 3, "mean_s": 30.0, "median_s": 20.0, "longest_s": 60.0}}
    assert found["most_present"] == {"till": 3}
    later = report(log, "--since", "2025-06-01 10:00:15")
    assert (later["counts"]["till"], later["most_present"]) == ({"enter": 0}, {"till": 2})


def test_the_counts_are_those_of_the_last_status_of_a_real_run(log, edgetrack, report, tmp_path):
    (config := tmp_path / "c.toml").write_text(
        '[[zones]]\nname = "gate"\nline = [[250, 0], [250, 480]]\ncooldown_s = 100\ninward = "right"\n'
        '[[zones]]\nname = "lake"\npolygon = [[0, 330], [640, 330], [640, 480], [0, 480]]\ncooldown_s = 100\n'
    )
    edgetrack("run", "demo", "--config", config, "--log", log, "--socket", "off")
    *_, status = edge.read_log(log, types={"status"})
    del status["counts"]["lake"]["present"]
    found = report(log)
    assert found["counts"] == status["counts"] == report(log, "--config", config)["counts"]
    assert found["counts"]["gate"]["in"] and found["counts"]["lake"]["enter"]
    assert (found["hours"], found["boards"][0]["undated"][0]["why"]) == ([], "it was played from a file")


def test_a_line_drawn_afterwards_is_counted(log, report, tmp_path):
    with Recording(log, "2025-06-01 10:00", zones=[]) as run:
        run.wait(10, walk_right).wait(5)
    (config := tmp_path / "c.toml").write_text('[[zones]]\nname = "new"\nline = [[300, 0], [300, 480]]\n')
    assert report(log)["counts"] == {}
    assert report(log, "--config", config)["counts"] == {"new": {"left": 0, "right": 1}}
    for since in ("2025-06-01 10:00:12", "2025-06-02"):
        assert report(log, "--config", config, "--since", since)["counts"] == {"new": {"left": 0, "right": 0}}


def test_a_log_of_the_first_release_is_counted_again_from_its_boxes(report):
    found = report(VERSION_1)
    assert found["counts"] == {"door": {"enter": 1}, "gate": {"left": 0, "right": 1}}
    assert found["boards"][0]["recounted"] == [1]


def test_the_usual_paths_come_commonest_first(log, report):
    with Recording(log, "2025-06-01 10:00") as run:
        for _ in range(3):
            run.wait(10, walk_right).wait(1)
        run.wait(5, lambda second: {2: [100, 60 * second, 40, 100], 3: [500, 50, 40, 100]})
    paths = report(log)["boards"][0]["paths"]
    assert [(path["count"], path["points"][0], path["points"][-1]) for path in paths] == [
        (3, [40, 300], [580, 300]),
        (1, [120, 100], [120, 340]),
    ]


def test_a_target_that_never_leaves_takes_bounded_room():
    traffic = Traffic()
    for step in range(5000):
        traffic.see([{"id": 1, "box": [step * 97 % 600, 200, 40, 100]}], SIZE)
    assert len(traffic._trails[1]) <= TRAIL_POINTS


@given(st.lists(st.floats(0.1, 1e5), min_size=1))
def test_the_median_stay_is_right_to_two_figures(lengths_s):
    stays = Stays()
    for length_s in lengths_s:
        stays.add(Stays.one(length_s))
    assert stays.median_s == pytest.approx(sorted(lengths_s)[(len(lengths_s) - 1) // 2], rel=0.05)


@pytest.fixture
def fleet(tmp_path):
    for number in (1, 2, 3):
        for start in ("2025-06-01 10:00", "2025-06-01 11:00"):
            with Recording(tmp_path / "fleet" / str(number), start, f"{number:08}") as run:
                for _ in range(number):
                    run.wait(5, walk_right).cross("left")
    return tmp_path / "fleet"


def test_boards_are_added_up_and_a_card_copied_twice_counts_once(fleet, report, tmp_path):
    shutil.copytree(fleet / "3", tmp_path / "again")
    found = report(fleet, tmp_path / "again", fleet / "1")
    assert found["counts"]["door"] == {"left": 12, "right": 0}
    assert [board["counts"]["door"]["left"] for board in found["boards"]] == [2, 4, 6]


def test_two_logs_of_one_board_are_not_taken_for_copies(log, report):
    for door, start in ("front", "2025-06-01 10:00:01"), ("back", "2025-06-01 10:00"):
        with Recording(log / door, start) as run:
            run.wait(20).cross("left")
    for found in (report(log), report(log / "front", log / "back")):
        assert (found["counts"]["door"]["left"], found["hours"][0]["counts"]["door"]["left"]) == (2, 2)
        assert [board["board"] for board in found["boards"]] == ["0000000a", f"0000000a in {log / 'front'}"]


def test_a_dask_cluster_gives_the_same_report(fleet, report):
    from distributed import LocalCluster, get_task_stream

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "n_workers": 1, "threads_per_worker": 1}
    with LocalCluster(**options) as cluster, cluster.get_client() as client, get_task_stream(client) as tasks:
        on_cluster = report("fleet", "--dask", cluster.scheduler_address)
    assert on_cluster == report(fleet)
    assert len(tasks.data) == 12  # each run's clock, then its counts


def test_what_is_no_address_is_refused(fleet, edgetrack):
    assert "like tcp://HOST:8786" in edgetrack("report", fleet, "--dask", "bogus://", fails=True)


def test_a_missing_extra_is_named(fleet, edgetrack, monkeypatch):
    for name in ("distributed", "pyarrow"):
        monkeypatch.setitem(sys.modules, name, None)
    assert "'.[dask]'" in edgetrack("report", fleet, "--dask", "unused", fails=True)
    assert "'.[parquet]'" in edgetrack("replay", fleet, "--parquet", "out.parquet", fails=True)


def test_a_damaged_log_gives_what_is_left_and_says_so(log, report, edgetrack):
    with Recording(log, "2025-06-01 10:00") as run:
        run.wait(5).cross("left").wait(100).cross("left")
    segment = next(log.glob("*.mcap"))
    segment.write_bytes(segment.read_bytes()[: segment.stat().st_size // 2])
    assert report(log)["counts"]["door"]["left"] == 1
    assert "not closed" in edgetrack("report", log)


def test_a_lasting_problem_is_told(log, report, edgetrack):
    with Recording(log, "2025-06-01 10:00") as run:
        run.wait(10).wait(90, problems=["the detector has stopped"])
    assert report(log)["boards"][0]["problems"] == {"the detector has stopped": 90}
    assert "for about 1 min 30 s: the detector has stopped" in edgetrack("report", log)


def test_without_a_log_it_reads_the_users_own(report, edgetrack, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    with Recording(tmp_path / "edgetrack/log", "2025-06-01 10:00") as run:
        run.wait(2).cross("left")
    assert report()["counts"]["door"]["left"] == 1
    assert "there is no log at nowhere" in edgetrack("report", "nowhere", fails=True)
