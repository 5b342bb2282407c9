"""Label sheets and CSV streams as people write them."""

import csv
from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_tools.tables import as_text
from edge_tools.training.csv_streams import read_csv
from edge_tools.training.labels import apply_labels, read_labels
from edge_tools.training.recordings import expand
from edge_tools.training.streams import Label, Recordings, Span, Stream

HEADER = "stream,event,start,end\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "sheet.csv").write_bytes(text.encode(encoding))
        return tmp_path / "sheet.csv"

    return save


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "hall,fall,61.5,63",
        "\ufeffStream,Event,Start,End\r\nhall,fall,61.5,63\r\n",
        "stream;event;start;end\rhall;fall;61,5;63\r",
        "sep=;\nFalls, March;;;\n\nSTREAM;EVENT;Start (s);End (s);\n;;;\nhall;fall;1:01,5;01:03;\n",
        "stream\tevent\tstart_s\tend_s\nhall\tfall\t0:01:01.5\t63 s\n",
        'notes, end, start, event, stream\n"slow, then\nquick", 63, "61,5", fall , hall\n',
        "# " + HEADER + "# checked twice\nyard,,,\nhall,fall,61.5,63\n" + HEADER,
    ],
)
def test_a_label_sheet_reads_the_same_however_it_was_saved(saved, text):
    assert [label[:4] for label in read_labels(saved(text))] == [("hall", "fall", 61.5, 63)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "\nhall,fall,3,2", "line 3: the end, 2 s, must come after the start"),
        (HEADER + "hall,fall,3", "line 2: end is ''"),
        (HEADER + "hall,fall,1:75,2:00", "line 2: start is '1:75'; write it in seconds, or as mm:ss"),
        (HEADER + "hall,fall,1:30:00 AM,2:00", "line 2: start is '1:30:00 AM'"),
        (HEADER + "hall,fall,1,5,2,5", "line 2: there are 6 cells under a header of 4"),
        (HEADER + 'hall,fall,"1,234","1,236"', "line 2: a comma .* decimals or thousands"),
        (HEADER + "hall,,1,2", "line 2: the event needs a name"),
        (HEADER + "hall,fall,1,1e999", "not a plain number"),
        ("event;start;end\nfall;1,5;2\nfall;1.234;1.236", "line 3: .* point on line 3 and a comma on line 2"),
        ("event,start,start,end\n", "two columns are named 'start'"),
        (HEADER + "x" * 70_000, "over the limit"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_doubtful_sheet_gets_its_line_and_cause(saved, text, cause):
    with pytest.raises(ValueError, match=cause):
        read_labels(saved(text))


@pytest.mark.parametrize("start", ["1,200.5", "1.200,5", "1\xa0200,5", "1'200.5"])
def test_thousands_are_understood_beside_a_decimal_mark(saved, start):
    assert read_labels(saved(f"event;start;end\nfall;{start};1203"))[0].start == 1200.5


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings_are_named_as_the_cause(saved, encoding):
    with pytest.raises(ValueError, match='save it as "CSV UTF-8"'):
        read_labels(saved(HEADER + "café,fall,1,2", encoding))


@given(st.text('=+-@<>b1",;|$é#', min_size=1, max_size=12), st.sampled_from(",;\t"))
def test_a_name_stays_text_in_a_sheet_and_comes_back_whole(tmp_path_factory, name, separator):
    path = tmp_path_factory.getbasetemp() / "names.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([HEADER.strip().split(","), [as_text(name)] * 2 + [1, 2]])
    assert as_text(name)[0] not in "=+-@"
    assert read_labels(path)[0][:2] == (name, name)


@pytest.mark.parametrize(
    "text",
    [
        "stream,time,x,y,w,h\na,0,1,2,3,4\na,0.5,1.5,2,3,4\nb,0,5,6,7,8\n",
        "Boxes\r\n;Stream;Time (s);Height;Width;Y;X\r\n0;a;0;4;3;2;1\r\n1;b;0:00;8;7;6;5\r\n2;a;0,5;4;3;2;1,5\r\n",
        "frame,state,stream,time,x,y,w,h\n1,on,a,.5,1.5,2,3,4\n0,on,a,0,1,2,3,4\n2,lost,a,1,,,,\n0,on,b ,0,5,6,7,8\n"
        "3,,Total,1.5,7.5,10,13,16",
    ],
)
def test_streams_read_the_same_however_they_were_saved(saved, text):
    recordings = read_csv(saved(text))
    assert sorted(recordings.inputs) == sorted("xywh")
    assert [(one.name, one.times.tolist(), one.values.tolist()) for one in recordings.streams] == [
        ("a", [0, 0.5], [[1, 2, 3, 4], [1.5, 2, 3, 4]]),
        ("b", [0], [[5, 6, 7, 8]]),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("time,a\n0,1\n1,one", "line 3: a is 'one'"),
        ("time,a\n0,1\n,2", "line 3: time is ''"),
        ("time,a\n0,1\n1,1e200", "line 3: .* over 1e"),
        ("time,a\n0,1\n1,2\n0,3\n1,4", "goes back, and 0 comes twice"),
        ("stream,time,a\ns,0,1\n,1,2", "line 3: the stream is not named"),
        ("time\n0\n1", "has 0 channels"),
        ("time,a\n", "no rows"),
    ],
)
def test_doubtful_streams_get_their_line_and_cause(saved, text, cause):
    with pytest.raises(ValueError, match=cause):
        read_csv(saved(text))


def log_of(*tracks):
    """One run of 60 s with a target for each (start, end, speed)."""
    streams = []
    for target, (start, end, speed) in enumerate(tracks, 1):
        times = np.arange(start, end, 0.1)
        streams.append(
            Stream(f"cafe0123-7/{target}", "cafe0123", "cafe0123-7", times, np.outer(times * speed, [1] * 4))
        )
    runs = {"7": "cafe0123-7", "cafe0123-7": "cafe0123-7"}
    return Recordings(("x", "y", "w", "h"), streams, runs=runs, ends_s={"cafe0123-7": 60})


def spans(recordings, *labels, guess=False):
    apply_labels(recordings, [Label(*label, "here") for label in labels], guess)
    return [stream.spans for stream in recordings.streams]


@pytest.mark.parametrize("name", ["", "7", "7/2", "CAFE0123-7", "cafe0123-7/2"])
def test_a_label_finds_the_one_target_of_its_time(name):
    assert spans(log_of((0, 10, 0), (20, 30, 0)), (name, "fall", 22, 24)) == [[], [Span("fall", 22, 24)]]


def test_among_several_targets_a_typed_label_must_choose_and_a_mark_takes_the_liveliest():
    with pytest.raises(ValueError, match="several targets at 2 s; name one of cafe0123-7/1, cafe0123-7/2"):
        spans(log_of((0, 10, 0), (0, 10, 5)), ("7", "fall", 2, 4))
    found = spans(log_of((0, 10, 0), (0, 10, 5)), ("7", "fall", 2, 4), guess=True)
    assert found == [[Span(None, 2, 6)], [Span("fall", 2, 4)]]


def test_an_event_that_was_not_tracked_counts_as_unseen_and_a_wrong_label_is_an_error():
    recordings = log_of((0, 10, 0))
    assert spans(recordings, ("7", "fall", 40, 42)) == [[]] and len(recordings.unseen) == 1
    with pytest.raises(ValueError, match=r"5400 to 5520 s has no data.*hours and minutes"):
        spans(recordings, ("7", "fall", 5400, 5520))
    with pytest.raises(ValueError, match="no stream 'cafe0123-8'; the data has cafe0123-7"):
        spans(recordings, ("cafe0123-8", "fall", 2, 4))


def test_an_event_labelled_twice_or_in_another_case_is_one_event():
    assert spans(log_of((0, 10, 0)), ("7", "Fall", 2, 4), ("7", "fall", 3, 5)) == [[Span("Fall", 2, 5)]]


def clock(seconds, form):
    return (datetime(2027, 1, 31, 23, 59, 58) + timedelta(seconds=seconds)).strftime(form)


@pytest.mark.parametrize(
    ("header", "spelt", "labelled"),
    [
        ("Timestamp", str, str),
        ("date,time", lambda time: f"01/02/2027,{time}", str),
        ("time", lambda time: clock(time, "%Y-%m-%dT%H:%M:%S.%fZ"), lambda time: clock(time + 3600, "%F %T.%f+01:00")),
        ("Date Time", lambda time: clock(time, "%d.%m.%Y %H:%M:%S.%f"), str),
        ("time", lambda time: clock(time, "%Y/%m/%d %I:%M:%S.%f %p"), lambda time: clock(time, "%F %T.%f")),
        ("timestamp", lambda time: round(1.8e12 + 1000 * time), lambda time: 1.8e9 + time),
    ],
)
def test_times_as_loggers_write_them_give_what_seconds_give(saved, header, spelt, labelled):
    times = np.arange(40) / 10
    recordings = read_csv(
        saved(f"{header},a\n" + "".join(f"{spelt(time)},{n}\n" for n, time in enumerate(times.tolist())))
    )
    apply_labels(recordings, read_labels(saved(f"event,start,end\nbeep,{labelled(1.5)},{labelled(2.5)}")))
    [stream] = recordings.streams
    assert (recordings.inputs, stream.times.tolist(), stream.spans) == (
        ("a",),
        times.tolist(),
        [Span("beep", 1.5, 2.5)],
    )


def test_a_date_beside_a_time_of_day_carries_a_stream_past_midnight(saved):
    recordings = read_csv(saved("date,time,a\n" + "".join(f"{clock(n, '%F,%T')},{n}\n" for n in range(9))))
    apply_labels(recordings, read_labels(saved("date,event,start,end\n2027-02-01,beep,00:00:01,00:00:03")))
    [stream] = recordings.streams
    assert stream.values[:, 0].tolist() == list(range(9))
    assert (stream.spans[0].start, stream.spans[0].end) == (stream.times[3], stream.times[5])
    with pytest.raises(ValueError, match=r"line 2.*order day and month"):
        read_csv(saved("time,a\n01/02/2027 10:00:00,1"))


@given(st.integers(2, 20))
def test_a_channel_that_is_sampled_slowly_keeps_its_value_until_it_falls_silent(tmp_path_factory, every):
    path = tmp_path_factory.mktemp("slow") / "a.csv"
    rows = (f"{n},{n},{n if n % every == 0 and n < 100 else ''}\n" for n in range(200))
    path.write_text("time,fast,slow\n" + "".join(rows))
    [stream] = read_csv(path).streams
    assert stream.values[:100].tolist() == [[n, n - n % every] for n in range(100)]
    assert len(stream.times) < 160


def test_a_macs_shadow_files_are_no_videos(tmp_path):
    for name in "clip.mp4", "._clip.mp4":
        (tmp_path / name).touch()
    assert expand(tmp_path) == [tmp_path / "clip.mp4"]


def test_a_streams_name_may_change_its_case_and_a_count_of_days_is_no_time(saved):
    assert [stream.name for stream in read_csv(saved("stream,time,a\nPump,0,1\nfan,0,1\npump,1,2")).streams] == [
        "Pump",
        "fan",
    ]
    with pytest.raises(ValueError, match="count of days"):
        read_csv(saved("time,a\n46418.9166667,1\n46418.9166782,2"))


@pytest.mark.parametrize(("start", "seconds"), [("23:59:59", 1), ("3", 3), ("0:00:07", 7)])
def test_times_of_day_go_past_midnight(saved, start, seconds):
    recordings = read_csv(saved("date,time,a\n" + "".join(f"{clock(n, '%F,%T')},{n}\n" for n in range(9))))
    apply_labels(recordings, read_labels(saved(f"event,start,end\nbeep,{start},{start}.5")))
    assert recordings.streams[0].spans == [Span("beep", seconds, seconds + 0.5)]
    with pytest.raises(ValueError, match="add its date"):
        apply_labels(recordings, read_labels(saved("event,start,end\nbeep,0:00:01,0:00:02")))
    [stream] = read_csv(saved("time,a\n" + "".join(f"{clock(n, '%T')},{n}\n" for n in range(9)))).streams
    assert stream.values[:, 0].tolist() == (stream.times - stream.times[0]).tolist() == list(range(9))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("date,time,a\n12/03/2027,23:59:59,1\n13/03/2027,00:00:00,2", "more than one day"),
        ("date,time,a\n2027-03-12,10:00,1", "hours or minutes"),
        ("timestamp,a\n0,1\n20,2\n40,3", "could be milliseconds"),
        ("time,a\n20270304105800,1", "neither seconds nor Unix time"),
        ("time,a\n" + "".join(f"{n % 30 + n / 99},1\n" for n in range(60)), "covers a stretch again"),
    ],
)
def test_a_clock_that_could_be_read_two_ways_is_refused(saved, text, cause):
    with pytest.raises(ValueError, match=cause):
        read_csv(saved(text))
