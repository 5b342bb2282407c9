from pathlib import Path


def test_the_real_picamera2_starts_stalls_reopens_and_stops(arm_python):
    report = arm_python("trixie", "cortex-a76", Path(__file__).with_name("virtual_camera.py"))
    assert report["shape"] == [640, 480, 3]
    assert report["contrast"] > 50  # colour bars, not an empty buffer
    assert report["times"] == sorted(set(report["times"]))
    assert len(report["descriptors"]) == 3 and len(set(report["descriptors"])) == 1
    classes, descriptors = zip(*report["afresh"], strict=True)
    assert len(set(classes)) > 1 and descriptors[-1] <= descriptors[1], "it is imported afresh, and leaves nothing open"
