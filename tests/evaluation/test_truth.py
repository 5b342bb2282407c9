import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_tools.tracking.truth import read_truth

NAN = [np.nan] * 4


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("truth") / "boxes.txt"

    def from_text(text, encoding="utf-8", frames=2):
        path.write_bytes(text.encode(encoding))
        return read_truth(path, count_frames=lambda: frames)

    return from_text


@pytest.mark.parametrize(
    "text",
    [
        "10.5,20,30,40\n11,21,31,41\n",
        "10.5\t20\t30\t40\n11,21,31,41",
        "  10.5 20  30 40\r\n11, 21, 31, 41,\r\n\r\n",
        "\ufeff10,5;20;30;40\r\n;;;\r\n11;21;31;41",
        "10,5\t20\t30\t40\n11\t21\t31\t41",
        '"10,5","20","30","40"\n"11","21","31","41"',
        "Boxes of 3 May 2024\n\n# by frame\nX,Y,W,H\n10.5,20,30,40\n11,21,31,41",
        "frame;Top;Left;Width;Height\n0;20;10,5;30;40\n1;21;11;31;41",
        "# Door, May, by hand, take 2\n10.5,20,30,40\n11,21,31,41",
        "image,x0,y0,x1,y1\nimg2.jpg,11,21,42,62\nimg1.jpg,10.5,20,40.5,60",
        "frame,x,y,w,h\n300,10.5,20,30,40\n301,11,21,31,41",
        "cx,cy,w,h\n25.5,40,30,40\n26.5,41.5,31,41",
        "Center X (px);Center Y (px);Box width;Box height\n25,5;40;30;40\n26,5;41,5;31;41",
        "x1 y1 x2 y2\n10.5 20 40.5 60\n11 21 42 62",
        "note,frame,xmin,xmax,ymin,ymax\nin the door,2,11,42,21,62\n,,,,,\n,1,10.5,40.5,20,60",
        "10.5,40,25,20,40.5,40,25,60\nm11,21,31,41,5,20,11,20",
    ],
)
def test_the_forms_that_datasets_and_people_write(read, text):
    assert read(text).tolist() == [[10.5, 20, 30, 40], [11, 21, 31, 41]]


@pytest.mark.parametrize("absent", ["NaN,NaN,NaN,NaN", "nan", "0,0,0,0", "0", "-1,-1,-1,-1", "m0,0,0,0,0"])
def test_the_ways_to_say_absent(read, absent):
    np.testing.assert_array_equal(read(f"{absent}\n1,2,3,4\n{absent}"), [NAN, [1, 2, 3, 4], NAN])


@pytest.mark.parametrize(
    "text",
    [
        ",,,\n1,2,3,4\n,,,\n1,2,3,4",
        "x;y;w;h\n;;;\n1;2;3;4\n\n;;;\n1;2;3;4",
        "nan\n1,2,3,4\n\n1,2,3,4",
        "frame,x,y,w,h\n4,1,2,3,4\n2,1,2,3,4",
        "frame,x,y,w,h\n0,,,,\n1,1,2,3,4\n2\n3,1,2,3,4",
        "x,y,w,h,visible\n9,9,9,9,0\n1,2,3,4,1\n9,9,9,9,FALSE\n1,2,3,4,TRUE",
    ],
)
def test_an_absence_keeps_later_rows_in_step(read, text):
    np.testing.assert_array_equal(read(text, frames=4), [NAN, [1, 2, 3, 4]] * 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2,3,4\n1,2,3", "line 2: 3 values"),
        ("1,2x,3,4\n1,2,3,4", "line 1: '2x' is not a number"),
        ("O,2,3,4\n1,2,3,4", "line 1: 'O' is not a number"),
        ("1,2,3,4\n#REF!,2,3,4", "line 2: '#REF!'"),
        ("1,2,3,4\n1,2,inf,4", "line 2: 'inf'"),
        ("1,2,3,4\nthe end", "line 2: 'the'"),
        ("row,col,rows,cols\n1,2,3,4", "line 1: the columns row, col, rows, cols are not known"),
        ("frame,x,y,w,h\n1,2,3,4,5\n1,3,4,5,6", "line 3: frame 1 comes twice"),
        ("frame,x,y,w,h\n1.5,2,3,4,5", "whole number"),
        ("row col nrows ncols\n1 2 3 4", "not known"),
        ("cx,cy,w,h,angle\n9,9,3,4,30", "turned by an angle"),
        ("time,x,y,w,h\n2,1,2,3,4\n1,1,2,3,4", "not in order"),
        ("0.5,0.5,0.1,0.2", "fractions of the picture"),
        ("x,y,w,h\n1,5,2,5,3,5,4,5", "8 values under 4 columns"),
    ],
)
def test_a_doubtful_row_is_named(read, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)


def test_utf_16_is_refused_by_name(read):
    with pytest.raises(ValueError, match="not UTF-8"):
        read("1,2,3,4", "utf-16")


hundredths = st.integers(101, 400_000).map(lambda number: number / 100)


@given(st.lists(st.lists(hundredths, min_size=4, max_size=4), min_size=1), st.sampled_from([",.", " .", ";,", "\t,"]))
def test_what_is_written_is_read(read, boxes, marks):
    separator, decimal = marks
    text = "\n".join(separator.join(f"{value:g}".replace(".", decimal) for value in box) for box in boxes)
    assert read(text).tolist() == boxes


@given(st.text('01.,;\t m-nax\n"#'))
def test_anything_else_gives_boxes_or_a_value_error(read, text):
    try:
        truth = read(text)
    except ValueError as error:
        assert "line" in str(error) or "fractions" in str(error)
    else:
        assert truth.shape[1] == 4 and not (truth[:, 2:] <= 0).any()
