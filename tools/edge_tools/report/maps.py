"""The scene with things drawn over it: heat, usual paths, zones, and an event's box."""

import math
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from edge_tools.report import words
from edge_tools.report.board import Scene, Sighting
from edge_tools.report.markup import Content, tag
from edge_tools.report.pictures import address, heat_map
from edge_tools.report.traffic import Line

WIDTH = 640  # of every drawing, in its own units


def maps(scene: Scene, background: bytes | None) -> Element:
    height = WIDTH * scene.size[1] / scene.size[0]
    routes = scene.traffic.usual()
    heat = tag("image", href=address(heat_map(scene.traffic), "png"), width=WIDTH, height=height)
    heat.set("preserveAspectRatio", "none")
    arrows = [
        tag(f"g.route.s{at}", _arrow(route.points * (WIDTH, height), 3 + 6 * route.count / routes[0].count))
        for at, route in enumerate(routes)
    ]
    key = [tag("span", tag(f"i.s{at}"), f"×{route.count:,}") for at, route in enumerate(routes)]

    def figure(title: str, key: Content, drawing: Content) -> Element:
        canvas = tag("svg.scene", drawing, _zones(scene), viewBox=f"0 0 {WIDTH} {height:.0f}", role="img")
        canvas.set("aria-label", title)
        return tag("figure", tag("figcaption", tag("strong", title), key), canvas)

    return tag(
        "div.pair",
        figure("Where they spent time", tag("span", "brighter is longer"), heat),
        figure("Usual paths", key or tag("span", "nothing went far"), arrows[::-1]),
        style=f"--scene:url({address(background)})" if background else "",
    )


def snapshot(sighting: Sighting, jpeg: bytes) -> Element:
    when, who, what = words.sighting(sighting)
    outline = None
    if (box := sighting.event.get("box")) and sighting.size:
        sides = zip(("left", "top", "width", "height"), box, sighting.size * 2, strict=True)
        outline = tag("i", style=";".join(f"{name}:{value / whole:.1%}" for name, value, whole in sides))
    picture = tag("div", tag("img", src=address(jpeg), alt=f"{who} {what}"), outline)
    return tag("figure", picture, tag("strong", what), tag("small", f"{when} · {who}"))


def _zones(scene: Scene) -> Iterator[Element]:
    scale = WIDTH / scene.size[0]
    for zone in scene.zones:
        points = [(x * scale, y * scale) for x, y in zone.points]
        yield tag("polygon.zone", points=" ".join(f"{x:.0f},{y:.0f}" for x, y in points))
        top, left = min((y, x) for x, y in points)
        yield tag("text", zone.name, x=f"{min(max(left, 0) + 6, WIDTH - 9 * len(zone.name)):.0f}", y=max(top - 7, 18))


def _arrow(points: Line, width: float) -> list[Element]:
    """A curve through the middles of the path's legs, a dot at its start, and a head."""
    middles = (points[1:-1] + points[2:]) / 2
    curve = " ".join(f"Q{x:.0f},{y:.0f} {u:.0f},{v:.0f}" for (x, y), (u, v) in zip(points[1:-1], middles, strict=True))
    (x, y), (across, down) = middles[-1], points[-1] - points[-2]
    place = (
        f"translate({x:.0f} {y:.0f}) rotate({math.degrees(math.atan2(down, across)):.0f}) scale({width / 2 + 3:.1f})"
    )
    return [
        tag("path", d=f"M{points[0, 0]:.0f},{points[0, 1]:.0f} {curve}", stroke_width=f"{width:.1f}"),
        tag("circle", cx=f"{points[0, 0]:.0f}", cy=f"{points[0, 1]:.0f}", r=f"{width / 2 + 2:.1f}"),
        tag("polygon", points="-0.5,-1.7 3,0 -0.5,1.7", transform=place),
    ]
