"""The log's format, its quota, and what is left of it after damage."""

import json
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcap.reader import make_reader

import edge
from edge.outputs.log import writer
from edge.outputs.log.folder import LogFolder
from edge.outputs.log.names import CLIP, EVENTS, PLAIN, RunName
from tests.runtime.rig import HELLO, environment, made_up_frames, of_type, segments, until, write_log

BOARD = HELLO["board"]


def size(folder):
    return sum(path.stat().st_size for path in folder.glob("*.mcap"))


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    """Ten seconds: the messages, the segment's bytes, and the span of each chunk with the messages in it."""
    folder, messages = tmp_path_factory.mktemp("log"), made_up_frames(300, events=(50, 200), idle=range(100, 170))
    write_log(folder, messages)
    (path,) = folder.glob("*.mcap")
    with path.open("rb") as file:
        indexes = make_reader(file).get_summary().chunk_indexes
    assert list(edge.read_log(folder, on_damage=pytest.fail)) == [HELLO, *messages]
    held, data = [], path.read_bytes()
    for index in indexes:
        start, end = index.chunk_start_offset, index.chunk_start_offset + index.chunk_length
        path.write_bytes(data[start:end])
        held.append((start, end, list(edge.read_log(path, on_damage=lambda _: None))))
    assert [message for *_, some in held for message in some] == [HELLO, *messages]
    return [HELLO, *messages], data, held, path


@given(
    st.sampled_from(["cut", "zeroed tail", "zeroed block", "flip"]),
    st.floats(0, 1, exclude_max=True),
    st.integers(0, 7),
)
def test_damage_costs_only_the_chunks_that_it_touches_and_is_reported(sample, kind, place, bit):
    messages, data, chunks, path = sample
    at = int(place * len(data))
    middle, end = {
        "cut": (b"", len(data)),
        "zeroed tail": (bytes(len(data) - at), len(data)),
        "zeroed block": (bytes(512), at + 512),
        "flip": (bytes([data[at] ^ 1 << bit]), at + 1),
    }[kind]
    path.write_bytes(data[:at] + middle + data[end:])
    damage = []
    got = list(edge.read_log(path, on_damage=damage.append))
    assert got == [message for message in messages if message in got]
    assert all(message in got for first, last, some in chunks if last <= at or first >= end for message in some)
    assert damage or got == messages


def test_a_cut_at_every_byte_of_a_chunk_is_reported(sample):
    _, data, chunks, path = sample
    before = [message for *_, some in chunks[:3] for message in some]
    for at in range(chunks[2][1], chunks[3][1]):
        path.write_bytes(data[:at])
        damage = []
        assert list(edge.read_log(path, on_damage=damage.append)) == before
        assert damage


def test_a_closed_segment_opens_in_the_mcap_library_with_schemas(tmp_path):
    messages = made_up_frames(90, events=[5])
    write_log(tmp_path, messages)
    with next(tmp_path.glob("*.mcap")).open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        read = list(reader.iter_messages(topics=["frame"]))
        assert all(
            index.message_end_time - index.message_start_time < 1e9 for index in reader.get_summary().chunk_indexes
        )
    assert [json.loads(message.data) for *_, message in read] == of_type("frame", messages)
    box = json.loads(read[0][0].data)["properties"]["targets"]["items"]["properties"]["box"]
    assert box == {"type": "array", "items": {"type": "number"}}


@given(
    st.lists(st.tuples(st.integers(0, 3_000_000), st.booleans(), st.sampled_from(["clear", "unknown"])), max_size=40)
)
def test_frames_without_targets_come_back_exactly(tmp_path_factory, pattern):
    folder, now_us, messages = tmp_path_factory.mktemp("log"), 1_800_000_000_000_000, []
    for index, (gap_us, busy, state) in enumerate([(0, False, "clear"), *pattern]):
        now_us += gap_us
        frame = {"type": "frame", "seq": index, "frame": index, "time": now_us / 1e6, "targets": [{"id": 1}] * busy}
        messages.append({**frame, "zones": {"door": state}})
    write_log(folder, messages)
    assert list(edge.read_log(folder))[1:] == messages


def test_a_stretch_without_targets_takes_next_to_no_room(tmp_path):
    messages = made_up_frames(18_000, idle=range(18_000))
    write_log(tmp_path, messages)
    assert size(tmp_path) < 2 * 18_000
    assert list(edge.read_log(tmp_path, on_damage=pytest.fail))[1:] == messages


def test_a_span_of_time_is_found_across_segments_which_each_stand_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "SEGMENT_S", 5)
    messages = made_up_frames(900, idle=range(280, 400))
    write_log(tmp_path, messages)
    assert len(segments(tmp_path)) >= 5
    for start, end in [(0, 1), (4.9, 5.1), (5, 5), (9.5, 12.25), (29, 99), (50, 60)]:
        expected = [message for message in messages if start <= message["time"] <= end]
        assert list(edge.read_log(tmp_path, start=start, end=end)) == [HELLO, *expected]
    assert next(edge.read_log(segments(tmp_path)[3].path)) == HELLO


def test_cards_copied_into_one_folder_even_twice_are_told_apart(tmp_path):
    for board, count in [(BOARD, 3), (BOARD, 4), ("0000bbbb", 5)]:
        write_log(tmp_path / "all" / board, made_up_frames(count), board=board)
    shutil.copytree(tmp_path / "all" / BOARD, tmp_path / "all" / "again")
    counts = [{}, {"board": BOARD}, {"board": BOARD, "run": 2}]
    assert [len(of_type("frame", edge.read_log(tmp_path, **choice))) for choice in counts] == [12, 7, 4]


def test_a_runs_number_is_not_used_again_when_its_segments_are_moved_away(tmp_path):
    write_log(tmp_path, made_up_frames(1))
    segments(tmp_path)[0].path.unlink()
    assert write_log(tmp_path, made_up_frames(1)).run == 2


def test_the_quota_holds_and_takes_only_our_oldest_plain_segments(tmp_path):
    others = ["notes.txt", "holiday.mcap", RunName("0000bbbb", 1).file_name(1), RunName(BOARD, 1).file_name(1) + ".bak"]
    others.append(RunName(BOARD, 1).file_name(1).replace(".", " (kept)."))
    for name in others:
        (tmp_path / name).write_bytes(b"theirs")
    messages = made_up_frames(12_000, events=[10])
    write_log(tmp_path, messages, quota_bytes=200_000)
    assert 120_000 < size(tmp_path) <= 200_000
    assert all((tmp_path / name).read_bytes() == b"theirs" for name in others)
    left = list(edge.read_log(tmp_path, board=BOARD, run=1))
    assert of_type("event", left) == of_type("event", messages)
    assert left[-1000:] == messages[-1000:]
    assert messages[3000] not in left


def test_clips_go_first_and_events_last_but_the_newest_of_each_are_spared(tmp_path):
    order = [RunName(BOARD, 2).file_name(n, CLIP) for n in (1, 2)] + [
        RunName(BOARD, 1).file_name(n, PLAIN) for n in (5, 6)
    ]
    order += [RunName(BOARD, 1).file_name(n, EVENTS) for n in (1, 2)]
    newest = [
        RunName(BOARD, 2).file_name(3, CLIP),
        RunName(BOARD, 1).file_name(7),
        RunName(BOARD, 1).file_name(3, EVENTS),
    ]
    for name in order + newest:
        (tmp_path / name).write_bytes(bytes(1000))
    folder = LogFolder(tmp_path, BOARD, 10_000)
    folder.segment_bytes = 500
    for gone in range(4):
        assert folder.make_room(1000 * gone)
        assert {path.name for path in tmp_path.glob("*.mcap")} == {*order[gone:], *newest}
    folder.segment_bytes = 0
    (tmp_path / RunName(BOARD, 1).file_name(4, EVENTS)).write_bytes(bytes(500))
    assert not folder.make_room(9000)


def test_logging_goes_on_when_somebody_deletes_the_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "SYNC_S", 0.01)
    folder, messages = tmp_path / "log", made_up_frames(2)
    log = writer.LogWriter(folder, BOARD, 10**9)
    log.head(HELLO, {})
    log.publish(messages[:1], None)
    until(lambda: segments(folder) and of_type("frame", edge.read_log(folder, on_damage=lambda _: None)))
    shutil.rmtree(folder)
    log.publish(messages[1:], None)
    log.close()
    assert list(edge.read_log(folder)) == [HELLO, messages[1]]


def test_a_missing_or_empty_log_is_an_error(tmp_path):
    for path in (tmp_path, tmp_path / "absent"):
        with pytest.raises(ValueError, match="no log"):
            edge.read_log(path)


def test_reading_loads_no_kernel_and_nothing_that_only_linux_has(tmp_path):
    write_log(tmp_path, made_up_frames(3))
    program = "import sys, edge; list(edge.read_log('.')); print({'numpy', 'edge.native', 'fcntl'} & set(sys.modules))"
    assert (
        subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, env=environment(tmp_path)) == b"set()\n"
    )
