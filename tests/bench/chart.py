"""Draws time against size, on logarithmic axes, as SVG."""
import math

Curve = list[tuple[int, float]]  # Ops and seconds.

WIDTH, HEIGHT = 720, 400
LEFT, RIGHT, TOP, BOTTOM = 64, 630, 44, 350
DECADES_OF_OPS = range(2, 7)
TIME_LABELS = {-3: "1 ms", -2: "10 ms", -1: "100 ms", 0: "1 s", 1: "10 s", 2: "100 s"}
COLOURS = ("#0b62c4", "#c2500a")


def x_of(decade: float) -> float:
    first, last = DECADES_OF_OPS[0], DECADES_OF_OPS[-1]
    return round(LEFT + (RIGHT - LEFT) * (decade - first) / (last - first), 1)


def y_of(decade: float) -> float:
    first, last = min(TIME_LABELS), max(TIME_LABELS)
    return round(BOTTOM - (BOTTOM - TOP) * (decade - first) / (last - first), 1)


def label(x: float, y: float, text: str, anchor: str, colour: str = "#333") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}" fill="{colour}">{text}</text>'


def draw(title: str, curves: dict[str, Curve]) -> str:
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" '
        'font-family="sans-serif" font-size="13">',
        f'<title>{title}</title><rect width="100%" height="100%" fill="white"/>',
        label(LEFT, 24, title, "start"),
        label((LEFT + RIGHT) / 2, HEIGHT - 10, "Ops in the function", "middle"),
    ]
    for decade in DECADES_OF_OPS:
        parts.append(f'<path d="M{x_of(decade)} {TOP}V{BOTTOM}" stroke="#ddd"/>')
        parts.append(label(x_of(decade), BOTTOM + 18, f"{10 ** decade:,}", "middle"))
    for decade, text in TIME_LABELS.items():
        parts.append(f'<path d="M{LEFT} {y_of(decade)}H{RIGHT}" stroke="#ddd"/>')
        parts.append(label(LEFT - 8, y_of(decade) + 4, text, "end"))
    for (name, curve), colour in zip(curves.items(), COLOURS):
        points = [(x_of(math.log10(ops)), y_of(math.log10(seconds))) for ops, seconds in curve]
        path = " ".join(f"{x},{y}" for x, y in points)
        parts.append(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += [f'<circle cx="{x}" cy="{y}" r="3" fill="{colour}"/>' for x, y in points]
        parts.append(label(points[-1][0] + 10, points[-1][1] + 4, name, "start", colour))
    return "\n".join([*parts, "</svg>\n"])
