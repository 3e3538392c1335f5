"""The things that several scenes share."""

from itertools import pairwise

from ingest.sandbox.paper.canvas import CREAM, INK, LIGHTS, PAINTS, Canvas, mix


def sky(c: Canvas, horizon: int = 140, sun: tuple[float, float] = (215, 62)) -> None:
    c.fade(c.light.zenith, c.light.horizon, 0, horizon)
    c.box(c.light.horizon, 0, horizon, 300, 200)
    for radius in 44, 30:
        c.disc(c.light.sun + "24", *sun, radius)
    c.disc(c.light.sun, *sun, 17)
    if c.light is LIGHTS["night"]:
        for _ in range(70):
            c.disc(CREAM, c.between(0, 300), c.between(0, horizon - 30), c.between(0.2, 0.6))
        return
    for left in 10, 110, 225:
        x, y = left + c.between(0, 40), c.between(22, horizon / 2.2)
        colour = mix(mix(c.light.zenith, c.light.horizon, y / horizon), "#ffffff", 0.55)
        for along, radius in (0, 7), (11, 12), (24, 8), (33, 4):
            c.sector(colour, x + along, y, radius, 180, 180)


def sea(c: Canvas, level: int, sun: float = 215) -> None:
    c.fade(mix(c.tone(0.3), c.light.zenith, 0.4), c.tone(0.95), level, 200)
    for y in range(level + 2, 200, 3):
        reach = c.between(4, 12) + (y - level) / 4
        c.box(c.light.sun + "70", sun - reach + c.between(-6, 6), y, reach * 2, 0.7)
        for _ in range(3):
            c.box("#ffffff24", c.between(-20, 300), y + 1, c.between(8, 34), 0.5)


def birds(c: Canvas, count: int, x: float, y: float) -> None:
    for _ in range(count):
        a, b, span = x + c.between(-36, 36), y + c.between(-16, 16), c.between(2, 4)
        wings = [(-1, -0.25), (-0.45, -0.45), (0, 0), (0.45, -0.45), (1, -0.25)]
        c.line(c.tone(1), 0.6, *((a + u * span, b + v * span) for u, v in wings))


def houses(c: Canvas, ground: float, size: float, end: float = 300, haze: float = 0) -> None:
    x, turn = c.between(-size / 2, 0), c.chance.randrange(7)
    while x < end:
        width, floors, turn = size * c.between(0.85, 1.2), c.chance.choice([2, 2, 3]), turn + 1
        top, wall = ground - size * (floors * 0.42 + 0.2), PAINTS[turn % len(PAINTS)]
        wall = mix(wall, c.light.far, haze)
        roof, peak = mix(wall, c.light.near, 0.7), top - size * c.between(0.3, 0.5)
        c.box(roof, x + width * 0.68, peak, size * 0.11, top - peak)
        c.box(wall, x, top, width, ground - top)
        c.box("#00000018", x + width * 0.9, top, width * 0.1, ground - top)
        c.shape(roof, (x - size / 25, top), (x + width / 2, peak), (x + width + size / 25, top))
        for floor in range(floors):
            for across in 0.2, 0.58:
                is_door = floor == floors - 1 and across < 0.5
                glass = "#ffe9a8" if c.chance.random() < 0.35 and not is_door else roof
                y = top + size * (0.14 + floor * 0.42)
                c.box(glass, x + width * across, y, width * 0.18, size * 0.24 * (1 + is_door))
        x += width


def sailing_boat(c: Canvas, x: float, y: float, size: float, hull: str) -> None:
    def part(colour: str, *points: tuple[float, float]) -> None:
        c.shape(colour, *((x + u * size, y + v * size) for u, v in points))

    c.disc("#0a143040", x, y + size * 0.03, size * 0.5, 9)
    part(INK, (-0.012, -1.2), (0.012, -1.2), (0.012, 0), (-0.012, 0))
    part(CREAM, (-0.03, -1.18), (-0.03, -0.22), (-0.5, -0.22))
    part(mix(hull, CREAM, 0.45), (0.04, -1.02), (0.04, -0.22), (0.44, -0.22))
    part(hull, (-0.52, -0.16), (0.56, -0.18), (0.36, 0), (-0.42, 0))


def tree(c: Canvas, x: float, y: float, size: float, leaves: str) -> None:
    c.box(mix(c.light.near, INK, 0.5), x - size / 9, y - size, size / 4.5, size * 1.2)
    c.disc(leaves, x, y - size * 1.5, size)
    c.sector("#00000020", x, y - size * 1.5, size, -60, 180)


def person(c: Canvas, x: float, y: float, size: float, coat: str) -> None:
    for step in -0.06, 0.07:
        c.line(INK, size / 13, (x + step * size / 2, y - size / 2), (x + step * size, y))
    outline = (-0.1, -0.8), (0.1, -0.8), (0.16, -0.32), (-0.16, -0.32)
    c.shape(coat, *((x + u * size, y + v * size) for u, v in outline))
    c.disc(c.chance.choice(["#e9b58f", "#a8704c", "#6b4531"]), x, y - size * 0.9, size / 10)


def bunting(c: Canvas, left: float, right: float) -> None:
    cord = [(x, left + (right - left) * x / 300 + x * (300 - x) / 1100) for x in range(0, 313, 12)]
    c.line(INK, 0.4, *cord)
    for number, ((x, y), (_, after)) in enumerate(pairwise(cord)):
        c.shape(PAINTS[number % 5], (x + 1, y), (x + 11, after), (x + 6, y + 11))
