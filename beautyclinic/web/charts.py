"""Where the marks of each SVG chart go. Their templates turn localisation off: SVG has no decimal comma."""

import numpy as np
from django import template
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from beautyclinic.web.timeline import Mark

register = template.Library()


@register.inclusion_tag("charts/votes.html")
def votes_chart(shares: list[float], label: str) -> dict[str, object]:
    tallest = max(*shares, 0.4)
    bars = [
        {
            "level": level,
            "share": share,
            "x": 60 * level - 30,
            "left": 60 * level - 54,
            "top": round(100 - 80 * share / tallest, 1),
            "height": round(80 * share / tallest, 1),
        }
        for level, share in enumerate(shares, start=1)
    ]
    return {"bars": bars, "label": label}


@register.inclusion_tag("charts/scale.html")
def score_scale(score: float, low: float, high: float) -> dict[str, object]:
    def x(value: float) -> float:
        return round(60 * value - 30, 1)

    return {
        "score": x(score),
        "low": x(low),
        "high": x(high),
        "ticks": [(level, x(level)) for level in range(1, 6)],
    }


@register.inclusion_tag("charts/agreement.html")
def agreement_plot(points: list[list[float]], joined: bool = False) -> dict[str, object]:
    def placed(x: float, y: float) -> tuple[float, float]:
        return round(55 * x - 15, 1), round(285 - 55 * y, 1)

    ticks = [(level, *placed(level, level)) for level in range(1, 6)]
    return {
        "points": [placed(*point) for point in points],
        "ticks": ticks,
        "joined": joined,
        "label": _("Panel against predicted scores"),
        "across": pgettext("axis of scores", "Predicted"),
        "up": pgettext("axis of scores", "Panel"),
    }


@register.inclusion_tag("charts/timeline.html")
def timeline_chart(marks: list[Mark], of_scores: bool) -> dict[str, object]:
    """Evenly spaced, since visits come days or years apart."""
    low, high = (1, 5) if of_scores else (min(one.low for one in marks), max(one.high for one in marks))
    step = min(
        (size for power in range(-2, 3) for size in np.array([1, 2, 5]) * 10.0**power if (high - low) / size <= 4),
        default=1000,
    )
    levels = step * np.arange(
        np.floor(low / step), np.floor(low / step) + 2 if high == low else np.ceil(high / step) + 1
    )

    def y(value: float) -> float:
        return round(float(np.interp(value, levels[[0, -1]], [130, 14])), 1)

    placed = [
        {
            "mark": one,
            "x": round(85 + 270 * index / (len(marks) - 1), 1),
            "y": y(one.value),
            "low": y(one.low),
            "high": y(one.high),
        }
        for index, one in enumerate(marks)
    ]
    return {"marks": placed, "ticks": [(f"{level:z.4g}".replace("-", "\N{MINUS SIGN}"), y(level)) for level in levels]}


@register.inclusion_tag("charts/curves.html")
def curves(checks: list[dict[str, float]], label: str, *names: str) -> dict[str, object]:
    top, steps = max(check[name] for check in checks for name in names), checks[-1]["step"]
    lines = [
        " ".join(f"{35 + 255 * check['step'] / steps:.1f},{160 - 150 * check[name] / top:.1f}" for check in checks)
        for name in names
    ]
    return {"lines": lines, "top": top, "steps": steps, "label": label, "unit": pgettext("in training", "Step")}


@register.inclusion_tag("charts/curves.html")
def loss_curves(losses: list[list[float]]) -> dict[str, object]:
    checks = [{"step": epoch, "training": one, "validation": other} for epoch, (one, other) in enumerate(losses, 1)]
    return curves(checks, _("Loss by epoch"), "training", "validation") | {"unit": _("Epoch")}
