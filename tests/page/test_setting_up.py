"""The live page's Set up tab in real browsers: drawing and changing zones, and showing what is seen."""

from itertools import product

import pytest
from selenium.webdriver import Keys

from edge.settings.zones import Zone
from tests.runtime.rig import of_type

MARKUP = "<b>=1+1</b>"
CORNERS = [(60, 40), (160, 40), (160, 140), (60, 140)]


def zones_of(live):
    return {zone["name"]: zone for zone in live.runtime.status()["zones"]}


def near(points):
    return [pytest.approx(point, abs=3) for point in points]


def field(name):
    return f"#zone-form [name={name}]"


@pytest.fixture
def set_up(visit):
    def open_tab(live, phone=False):
        page = visit(f"{live.url}#tab=setup", phone)
        page.sees("#link", "Live")
        return page

    return open_tab


@pytest.mark.parametrize("phone", [False, True], ids=["desk", "phone"])
def test_a_zone_is_drawn_moved_renamed_kept_and_removed(camera, set_up, walk, phone):
    live = camera(walk.image, boxes=[walk.box(0)])
    page = set_up(live, phone)

    def at(x, y):
        return page.on_picture(walk.size, x, y)

    page.press("#new-zone")
    for corner in CORNERS:
        page.tap(at(*corner), times=2 if corner == CORNERS[1] else 1)
    page.counts(".handle.corner", 4)
    page.type(field("name"), MARKUP)
    page.press("#sketch-save", times=2)
    page.sees("#zones li", MARKUP)
    assert zones_of(live)[MARKUP]["polygon"] == near(CORNERS) and not page.texts("#zone-form")

    page.press("#zones button", MARKUP)
    page.drag(at(160, 40), at(200, 20))
    page.drag(page.reach(".handle.whole"), at(120 + 30, 85))
    page.counts(".handle.corner", 4)
    page.type(field("name"), "yard")
    page.press("#sketch-save")
    page.sees("#toast", "Saved “yard”")
    live.stop()

    again = camera(walk.image)
    page.sees("#link", "Live")
    assert list(zones_of(again)) == ["yard"]
    assert zones_of(again)["yard"]["polygon"] == near([(90, 40), (230, 20), (190, 140), (90, 140)])
    page.press("#zones button", "yard")
    page.press("#zone-remove", times=2)
    page.counts("#zones li", 0)
    page.press("#undo")
    page.sees("#zones li", "yard")


def test_every_setting_of_the_config_can_be_given_and_none_carries_over(camera, set_up, walk):
    live = camera(walk.image)
    page = set_up(live)

    def draw(kind, start, end):
        page.press(f"#new-{kind}")
        page.drag(page.on_picture(walk.size, *start), page.on_picture(walk.size, *end))

    draw("zone", (10, 30), (90, 100))
    page.type(field("name"), "hedge")
    page.press(field("ignore"))
    page.press("#sketch-cancel")
    draw("zone", (200, 30), (300, 100))
    assert page.value(field("name")) == "" and not page.texts(f"{field('ignore')}:checked")
    typed = {"name": "bay", "classes": "person, car", "approach_s": "1,5", "linger_s": "0:30", "cooldown_s": "10 s"}
    for name, text in typed.items():
        page.type(field(name), text)
    page.press(field("feet"))
    page.keys(Keys.ENTER)
    page.sees("#zones li", "bay", "feet", "person, car", "1.5 s ahead")

    draw("zone", (10, 30), (90, 100))
    page.type(field("name"), "hedge")
    page.press(field("ignore"))
    page.press("#sketch-save")
    page.sees("#zones li", "hedge", "ignored")
    draw("line", (130, 30), (140, 150))
    page.type(field("name"), "gate")
    page.choose(field("inward"), "left")
    page.press("#sketch-save")
    page.sees("#zones li", "gate", "in is left")

    zones = zones_of(live)
    numbers = {"approach_s": 1.5, "linger_s": 30, "cooldown_s": 10}
    assert zones["bay"].items() >= {"feet": True, "classes": ["person", "car"], **numbers}.items()
    assert {key for zone in zones.values() for key in zone} == set(Zone.__struct_fields__)
    insides = [page.colour("#stage", page.on_picture(walk.size, x, 90)) for x in (80, 250, 350)]
    assert sum(insides[0]) < sum(insides[2]) - 20 < sum(insides[1]) - 40, "ignored is dark, and an area is light"


def test_mistakes_are_told_in_a_person_s_words(camera, set_up, walk):
    live = camera(walk.image, zones=[walk.door])
    page = set_up(live)

    def refused(words):
        page.press("#sketch-save")
        page.sees("#toast.bad", words)

    page.press("#new-zone")
    refused("needs three corners")
    for corner in (20, 30), (80, 30), (140, 30):
        page.tap(page.on_picture(walk.size, *corner))
    refused("lie in a row")
    page.tap(page.on_picture(walk.size, 80, 120))
    page.type(field("name"), "   ")
    refused("Give it a name")
    page.type(field("name"), "door")
    refused("already one named “door”")
    page.type(field("name"), "yard")
    page.type(field("approach_s"), "soon")
    refused("takes seconds, from 0 to 60")
    assert list(zones_of(live)) == ["door"]


def test_the_keyboard_alone_draws_a_line_whose_directions_are_those_of_its_events(camera, set_up, walk):
    live = camera(walk.image, boxes=[walk.box(0)])
    page = set_up(live)
    page.tab_to("#new-line")
    page.keys(Keys.ENTER)
    page.keys(*[Keys.ARROW_LEFT] * 7, holding=Keys.SHIFT)
    page.keys(Keys.TAB, Keys.ARROW_RIGHT, Keys.ARROW_UP)
    page.tab_to(field("name"))
    page.keys("gate", Keys.TAB, Keys.ARROW_DOWN)
    page.tab_to(field("cooldown_s"))
    page.keys(Keys.ENTER)
    page.sees("#zones li", "gate")
    assert zones_of(live)["gate"]["line"] == [[62, 30], [60, 128]]

    script = """const [line, inward, done] = arguments;
    import("./picture/geometry.js").then(({ directionsOf }) => done(directionsOf(line, inward)));"""
    lines = [[0, 0], [9, 90]], [[90, 9], [0, 0]], [[0, 50], [50, 0]], [[50, 50], [0, 0]]
    for line, inward in product(lines, ("", "left", "down")):
        zone = Zone("any", line=tuple(map(tuple, line)), inward=inward or None)
        drawn = {one["name"]: one["step"] for one in page.driver.execute_async_script(script, line, inward)}
        assert drawn.keys() == set(zone.directions) and drawn[zone.directions[1]] == pytest.approx(zone.normal)
    live.goal = 50
    page.press("nav button", "Watch")
    page.sees("#counts", "1 out", "0 in")
    assert of_type("event", live.messages)[0]["direction"] == "out"


def test_a_corner_is_added_cut_and_undone_and_a_configured_zone_keeps_its_name(camera, set_up, walk):
    live = camera(walk.image, zones=[{"name": "door", "polygon": CORNERS}])
    page = set_up(live)
    page.tap(page.on_picture(walk.size, 100, 100))
    page.sees("#zone-note", "from the config")
    assert not page.texts("#zone-remove")
    page.drag(page.on_picture(walk.size, 160, 90), page.on_picture(walk.size, 220, 90))
    page.tap(page.on_picture(walk.size, 60, 40))
    page.press("#sketch-cut")
    page.counts(".handle.corner", 4)
    page.press("#sketch-undo")
    page.press("#sketch-save")
    page.sees("#toast", "Saved")
    assert zones_of(live)["door"]["polygon"] == near([*CORNERS[:2], (220, 90), *CORNERS[2:]])
    assert live.tell("zone", zone={"name": "x", "polygon": CORNERS})["ok"]
    assert "already a zone" in live.tell("zone", zone={"name": "door", "polygon": CORNERS}, replaces="x")["error"]
    page.press("#undo")
    page.until(lambda: zones_of(live)["door"]["polygon"] == near(CORNERS))


def test_it_shows_what_motion_sees_and_why_that_is_no_target(camera, set_up, walk, fetch):
    everywhere = {"name": "all", "polygon": [[0, 0], [400, 0], [400, 160], [0, 160]], "ignore": True}
    live = camera(walk.image, acquire={"method": "motion"}, zones=[everywhere])
    page = set_up(live)
    page.press("#sight")
    page.sees("#legend", "It moves")
    live.goal = 340
    page.until(
        lambda: "ignored" in [why for _, why in fetch(live.url, "view")[1].get("sight", {}).get("passed_over", [])]
    )
    script = """const canvas = document.getElementById("stage");
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((red, at) => at % 4 === 0 && red === 0xfb && data[at + 1] === 0x71).length;"""
    page.until(lambda: page.run(script) > 300, "its tag")
    assert not live.targets
    page.press("#sight")
    page.until(lambda: page.run(script) < 20, "the tag to go")
